allot_test(kernels SOURCES detection_test.cc known_values_test.cc quantized_test.cc)
