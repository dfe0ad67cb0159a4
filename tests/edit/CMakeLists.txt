allot_test(edit SOURCES cut_join_test.cc fix_test.cc tail_test.cc writer_test.cc LINKS allot_tools)
allot_test(quantize SOURCES quantize_test.cc LINKS allot_tools)
