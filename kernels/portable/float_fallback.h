#pragma once

#include "core/kernel.h"

namespace allot::kernels {

// Runs a quantized or float16 node on its operator's float32 kernel. Constants are converted now, and the other
// tensors at each run, in scratch memory.
Result<Kernel> PrepareThroughFloat(const NodeView& node);

}  // namespace allot::kernels
