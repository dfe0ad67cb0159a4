allot_component(allot_fallback IN allot SOURCES
  delegate.cc)
