// The limits of the OpenCL kernels.
#pragma once

#include "core/ops/window.h"
#include "core/support.h"
#include "delegates/opencl/parameters.h"

namespace allot::opencl {

inline constexpr int kMaxDeviceRank = 6;
static_assert(kMaxLoops == 2 * kMaxDeviceRank + 1);

// Kernels index with an int, and need room in it to round up and to step into padding.
Rule MaxElements();
// Keeps positions in the padding, and a pool's sum of codes, within an int.
Rule MaxWindow(ops::Window2d (*window_of)(const NodeView&));
// The same for a reduction's sum of codes.
Rule MaxSummedCodes();

// These two look at the first input and the output.
Rule PerTensorQuantization();
Rule EightBitCodes();

// Joining converts codes through a table, which int16 has too many for.
Rule NoWideRequantization();

}  // namespace allot::opencl
