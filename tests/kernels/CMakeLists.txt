allot_test(special_operators SOURCES lookup_test.cc random_test.cc recurrent_test.cc stablehlo_test.cc)

allot_test(encodings LINKS allot_flatbuffers SOURCES encodings_test.cc)
target_include_directories(encodings_test SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
