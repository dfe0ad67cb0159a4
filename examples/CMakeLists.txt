# The examples see only what an app sees. Each is also a test.
add_executable(run_model run_model.cc)
target_link_libraries(run_model PRIVATE Allot::allot)
add_test(NAME example_run_model COMMAND run_model ${CMAKE_CURRENT_SOURCE_DIR}/shapes_detector/model.tflite)
set_tests_properties(example_run_model PROPERTIES PASS_REGULAR_EXPRESSION "npu ran .*output 3: \\[1\\] float32")

add_library(custom_operator MODULE custom_operator.cc)
target_include_directories(custom_operator PRIVATE ${PROJECT_SOURCE_DIR}/include)
