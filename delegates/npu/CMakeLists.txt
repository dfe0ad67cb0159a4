allot_component(allot_npu IN allot COLD LINKS tomlplusplus::tomlplusplus SOURCES
  delegate.cc
  hardware.cc
  layers.cc
  limit.cc
  measures.cc
  neighbours.cc
  profile.cc
  profile_document.cc
  profile_library.cc
  properties.cc
  simulator.cc
  timing.cc
  toml_section.cc
  workload.cc)

# Every file under profiles/ is built in. profiles.inc has a name and a text for each.
file(GLOB_RECURSE profiles RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS profiles/*.toml)
allot_embed_text(allot_npu ${profiles})
list(TRANSFORM profiles REPLACE "^profiles/(.*)\\.toml$" "{\"\\1\",\n#include \"delegates/npu/\\0.inc\"\n},\n")
list(JOIN profiles "" entries)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/delegates/npu/profiles.inc CONTENT "@entries@" @ONLY)
