allot_component(allot_quantize IN allot_tools SOURCES
  calibration.cc
  histogram.cc
  judge.cc
  layout.cc
  mixed_precision.cc
  preparation.cc
  quantize.cc
  recipe.cc
  weights.cc)
