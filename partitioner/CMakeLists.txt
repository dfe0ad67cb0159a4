allot_component(allot_partitioner IN allot SOURCES
  cost_graph.cc
  cuts.cc
  draft.cc
  justify.cc
  offers.cc
  partitioner.cc
  search.cc
  segment_cap.cc
  segments.cc)

if(ALLOT_MINIMAL)
  set_source_files_properties(partitioner.cc PROPERTIES COMPILE_DEFINITIONS ALLOT_MINIMAL)
endif()
