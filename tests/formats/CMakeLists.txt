allot_test(tflite SOURCES tflite/file_builder.cc tflite/reader_test.cc LINKS allot_flatbuffers)
target_include_directories(tflite_test SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)

add_subdirectory(media)
