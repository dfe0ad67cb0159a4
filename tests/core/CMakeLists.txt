allot_test(core SOURCES basics_test.cc fusion_test.cc memory_planner_test.cc numbers_test.cc passes_test.cc validation_test.cc)
