add_library(fake_opencl SHARED fake_driver.cc)
target_link_libraries(fake_opencl PRIVATE allot_opencl_headers allot_settings ${CMAKE_DL_LIBS})
target_compile_definitions(fake_opencl PRIVATE ALLOT_FAKE_DRIVER="$<TARGET_FILE:fake_opencl>")

allot_test(opencl LINKS allot_opencl_headers fake_opencl SOURCES
  cache_test.cc
  chains_test.cc
  context_test.cc
  delegate_test.cc
  faults_test.cc
  memory_test.cc
  on_device.cc
  rules_test.cc
  tilings_test.cc)
# PoCL takes most of a second for a program, so the tests with hundreds are left to Oclgrind and to scripts/check-gpu.
# Unless told not to, it compiles each once more for the size of its work groups.
set_tests_properties(opencl PROPERTIES ENVIRONMENT
  "GTEST_FILTER=-*Tilings*:OpenCl.MatchesThePortableKernels;POCL_WORK_GROUP_SPECIALIZATION=0")

# Oclgrind simulates a GPU, and reports stray accesses and races. Version 21.10 cannot load optimized kernels.
find_library(ALLOT_OCLGRIND oclgrind-rt PATH_SUFFIXES oclgrind)
add_test(NAME oclgrind COMMAND opencl_test --gtest_brief=1 --gtest_filter=OpenCl.*:OpenClChains.*:*Tilings*)
add_test(NAME oclgrind_finds_races COMMAND opencl_test --gtest_also_run_disabled_tests --gtest_filter=*Oclgrind.*)
set_tests_properties(oclgrind oclgrind_finds_races PROPERTIES ENVIRONMENT
  "ALLOT_OPENCL_LIBRARY=${ALLOT_OCLGRIND};OCLGRIND_BUILD_OPTIONS=-cl-opt-disable;OCLGRIND_DATA_RACES=1;OCLGRIND_CHECK_API=1")
set_tests_properties(oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel: ;OCLGRIND FATAL;OpenCL runtime error")
set_tests_properties(oclgrind_finds_races PROPERTIES PASS_REGULAR_EXPRESSION "data race.*Kernel: ")
if(NOT ALLOT_OCLGRIND)
  set_tests_properties(oclgrind oclgrind_finds_races PROPERTIES DISABLED TRUE)
endif()
