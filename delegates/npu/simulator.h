#pragma once

#include "core/kernel.h"

namespace allot::npu {

// Computes a segment as the NPU would, in memory of its own. Integer layers are the portable kernels, bit for bit.
// Every float32 tensor, weights included, holds only fp16 values; sums within a layer stay float32.
Result<Kernel> Simulate(const Graph& segment);

}  // namespace allot::npu
