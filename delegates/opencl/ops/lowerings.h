// From a node to its launches. Each family has a .cc file for this, and beside it a .cl file with the kernels.
#pragma once

#include "delegates/opencl/launch.h"

namespace allot::opencl {

// convolution.cc
Result<Launches> LowerConv(const NodeView& node);
Result<Launches> LowerDepthwiseConv(const NodeView& node);
Result<Launches> LowerFullyConnected(const NodeView& node);

// elementwise.cc
// `kernel` is for float32. Codes go through a table of what the portable kernel makes of them.
Result<Launches> LowerUnary(const NodeView& node, const char* kernel);
Result<Launches> LowerGelu(const NodeView& node);
Result<Launches> LowerQuantize(const NodeView& node);
Result<Launches> LowerDequantize(const NodeView& node);
// For a kernel that takes codes as they are, if at all.
Result<Launches> LowerBinary(const NodeView& node, const char* kernel);
Result<Launches> LowerAddOrSub(const NodeView& node, const char* kernel);
Result<Launches> LowerMul(const NodeView& node);
Result<Launches> LowerPrelu(const NodeView& node);

// movement.cc
Result<Launches> LowerMovement(const NodeView& node);
// Replaces each byte of the input by its entry in `table`, which has 256.
Launch LookUp(const NodeView& node, Table table);

// pooling.cc
Result<Launches> LowerPool(const NodeView& node, const char* kernel);

// reduction.cc
Result<Launches> LowerSum(const NodeView& node);
Result<Launches> LowerMean(const NodeView& node);
Result<Launches> LowerReduceMax(const NodeView& node);
Result<Launches> LowerReduceMin(const NodeView& node);
Result<Launches> LowerSoftmax(const NodeView& node);

// resize.cc
Result<Launches> LowerResizeBilinear(const NodeView& node);
Result<Launches> LowerResizeNearest(const NodeView& node);

}  // namespace allot::opencl
