allot_component(allot_engine IN allot LINKS allot_farmhash allot_xnnpack TBB::tbb ${CMAKE_DL_LIBS} SOURCES
  bindings.cc
  call_steps.cc
  custom_operators.cc
  describe.cc
  dynamic_node.cc
  executor.cc
  explainer.cc
  lineup.cc
  model.cc
  operands.cc
  options.cc
  overlays.cc
  packed_weights.cc
  placement.cc
  plan_saving.cc
  resource_steps.cc
  session.cc
  step.cc
  tensor_store.cc
  thread_pool.cc
  tuning.cc
  wishes.cc)
set_source_files_properties(model.cc PROPERTIES COMPILE_DEFINITIONS ALLOT_VERSION="${PROJECT_VERSION}")
