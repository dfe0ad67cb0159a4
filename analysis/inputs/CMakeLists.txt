allot_component(allot_inputs IN allot_tools SOURCES
  array_input.cc
  inputs.cc
  picture_input.cc
  picture_layout.cc
  random_input.cc
  reals.cc
  resize.cc)
