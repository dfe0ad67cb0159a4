allot_component(allot_core IN allot SOURCES
  bytes.cc
  error.cc
  log.cc
  tensor_info.cc
  text.cc)
