allot_component(allot_simd_kernels IN allot LINKS allot_farmhash allot_highway SOURCES
  arg_max.cc
  batch_matmul.cc
  convolution.cc
  copying.cc
  depthwise.cc
  epilogue.cc
  expansion.cc
  kernels.cc
  links.cc
  movement.cc
  packing.cc
  products.cc
  resize.cc
  routines.cc
  stage_matching.cc
  tiling.cc
  winograd.cc)
