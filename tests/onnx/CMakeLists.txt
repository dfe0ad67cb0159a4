# The onnx package writes the models, and ONNX Runtime says what they compute.
find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME onnx COMMAND Python::Interpreter -B -m unittest discover --start-directory tests/onnx --pattern *_test.py
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(onnx PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/cli;ALLOT=$<TARGET_FILE:allot_cli>")
