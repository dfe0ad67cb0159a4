allot_component(allot_simd IN allot SOURCES
  delegate.cc
  support.cc)
