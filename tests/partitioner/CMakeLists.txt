allot_test(partitioner SOURCES partitioner_test.cc segments_test.cc)
