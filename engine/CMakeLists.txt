allot_component(allot_engine IN allot LINKS allot_xnnpack TBB::tbb SOURCES
  describe.cc
  dynamic_node.cc
  executor.cc
  lineup.cc
  model.cc
  placement.cc
  session.cc
  step.cc
  tensor_store.cc
  thread_pool.cc)
set_source_files_properties(model.cc PROPERTIES COMPILE_DEFINITIONS ALLOT_VERSION="${PROJECT_VERSION}")
