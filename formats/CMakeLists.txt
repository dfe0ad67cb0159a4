allot_component(allot_formats IN allot LINKS allot_flatbuffers SOURCES
  file.cc
  sniff.cc
  tflite/custom_attributes.cc
  tflite/lookup_attributes.cc
  tflite/operators.cc
  tflite/random_attributes.cc
  tflite/reader.cc
  tflite/recurrent_attributes.cc
  tflite/sparsity.cc
  tflite/stablehlo_attributes.cc
  tflite/tensor_attributes.cc
  tflite/tensors.cc)
allot_generate_schema(allot_formats tflite/schema.fbs)

add_subdirectory(media)
