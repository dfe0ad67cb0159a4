// Any function of one code is a table, which starts at the lowest code. The portable kernels fill it.
#pragma once

#include "delegates/opencl/launch.h"

namespace allot::opencl {

// What a node with one input makes of each code.
Result<Table> TabulateNode(const NodeView& node);
// The code of `to` that is nearest to each code of `from`.
Result<Table> TabulateRequantization(const Tensor& from, const Tensor& to);

}  // namespace allot::opencl
