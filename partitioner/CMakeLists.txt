allot_component(allot_partitioner IN allot SOURCES
  partitioner.cc
  segments.cc)
