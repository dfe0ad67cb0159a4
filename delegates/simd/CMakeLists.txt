allot_component(allot_simd IN allot COLD SOURCES
  delegate.cc
  support.cc)
