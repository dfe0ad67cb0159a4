# The examples see only what an app sees. Each is also a test.
add_executable(run_model run_model.cc)
target_link_libraries(run_model PRIVATE Allot::allot)
add_test(NAME example_run_model COMMAND run_model ${CMAKE_CURRENT_SOURCE_DIR}/shapes_detector/model.tflite)
set_tests_properties(example_run_model PROPERTIES PASS_REGULAR_EXPRESSION "npu ran .*output 3: \\[1\\] float32")

add_library(custom_operator MODULE custom_operator.cc)
target_include_directories(custom_operator PRIVATE ${PROJECT_SOURCE_DIR}/include)

set(model ${CMAKE_CURRENT_SOURCE_DIR}/shapes_detector/model.tflite)
add_executable(run_model_c run_model.c)
target_link_libraries(run_model_c PRIVATE allot_shared)
add_test(NAME example_c COMMAND run_model_c ${model})
set_tests_properties(example_c PROPERTIES PASS_REGULAR_EXPRESSION "npu ran CONV_2D.*fallback ran")

if(ALLOT_JAVA)
  add_test(NAME example_java COMMAND ${ALLOT_RUN_JAVA} ${CMAKE_CURRENT_SOURCE_DIR}/RunModel.java ${model})
  set_tests_properties(example_java PROPERTIES PASS_REGULAR_EXPRESSION "npu ran .*output 0: ")
endif()
