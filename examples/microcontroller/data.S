/* The model and its input, in flash memory. */
  .section .model, "a"
  .global kModel, kModelEnd, kInput, kInputEnd
  .balign 16
kModel: .incbin "model.tflite"
kModelEnd:
kInput: .incbin "input.bin"
kInputEnd:
#ifdef __linux__
  .section .note.GNU-stack, "", %progbits
#endif
