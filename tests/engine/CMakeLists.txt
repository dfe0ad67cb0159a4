allot_test(engine SOURCES
  control_flow_test.cc
  custom_operator_test.cc
  embedding_test.cc
  ladder_test.cc
  random_graph_test.cc
  resources_test.cc
  session_test.cc
  steering_test.cc)
allot_test(memory SOURCES memory_test.cc)
allot_test(concurrency SOURCES concurrency_test.cc)
