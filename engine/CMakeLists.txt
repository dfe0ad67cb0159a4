allot_component(allot_engine IN allot LINKS allot_farmhash allot_xnnpack TBB::tbb ${CMAKE_DL_LIBS} SOURCES
  call_steps.cc
  custom_operators.cc
  describe.cc
  dynamic_node.cc
  executor.cc
  explainer.cc
  lineup.cc
  model.cc
  operands.cc
  overlays.cc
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
