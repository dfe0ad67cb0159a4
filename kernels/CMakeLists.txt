allot_component(allot_kernels IN allot SOURCES
  portable/binary.cc
  portable/conversion.cc
  portable/convolution.cc
  portable/detection.cc
  portable/float_fallback.cc
  portable/gather.cc
  portable/kernels.cc
  portable/logic.cc
  portable/matrix.cc
  portable/movement.cc
  portable/normalization.cc
  portable/pooling.cc
  portable/ranking.cc
  portable/reduction.cc
  portable/requantization.cc
  portable/resize.cc
  portable/unary.cc)
