allot_test(kernels SOURCES detection_test.cc known_values_test.cc quantized_test.cc)
allot_test(tensor_operators LINKS allot_flatbuffers SOURCES
  examples.cc
  indexing_test.cc
  layers_test.cc
  mediapipe_options_test.cc
  numeric_test.cc)
target_include_directories(tensor_operators_test SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
allot_test(special_operators SOURCES lookup_test.cc random_test.cc recurrent_test.cc stablehlo_test.cc)

allot_test(encodings LINKS allot_flatbuffers SOURCES encodings_test.cc)
target_include_directories(encodings_test SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
