allot_component(allot_npu IN allot LINKS tomlplusplus::tomlplusplus SOURCES
  delegate.cc
  limit.cc
  measures.cc
  profile.cc
  profile_library.cc
  simulator.cc
  timing.cc
  toml_section.cc)
allot_embed_text(allot_npu profiles/rk3588.toml)
