allot_component(allot_engine IN allot COLD SOURCES
  bindings.cc
  call_steps.cc
  custom_operators.cc
  delegates.cc
  describe.cc
  dynamic_node.cc
  executor.cc
  explainer.cc
  lineup.cc
  loading.cc
  model.cc
  operands.cc
  overlays.cc
  placement.cc
  resource_steps.cc
  session.cc
  step.cc
  tensor_store.cc
  wishes.cc)
set_source_files_properties(model.cc PROPERTIES COMPILE_DEFINITIONS ALLOT_VERSION="${PROJECT_VERSION}")
foreach(option IN LISTS delegate_options)
  set_property(SOURCE delegates.cc APPEND PROPERTY COMPILE_DEFINITIONS ${option}=$<BOOL:${${option}}>)
endforeach()

if(ALLOT_MINIMAL)
  target_sources(allot_engine PRIVATE minimal.cc)
  set_source_files_properties(loading.cc PROPERTIES COMPILE_DEFINITIONS ALLOT_MINIMAL)
else()
  target_sources(allot_engine PRIVATE
    loading_files.cc options.cc packed_weights.cc plan_saving.cc thread_pool.cc tuning.cc)
  # The thread pool comes with XNNPACK, also to a build without its delegate.
  target_link_libraries(allot_engine PRIVATE allot_farmhash allot_xnnpack TBB::tbb ${CMAKE_DL_LIBS})
endif()
