// The limits of the OpenCL kernels, and of a device.
#pragma once

#include <cstdint>

#include "core/ops/window.h"
#include "core/support.h"

namespace allot::opencl {

// Every tensor must fit one buffer of the device. `limit` is 0 until one is open, and must outlive the rule.
Rule FitsBuffer(const uint64_t* limit);

// Kernels index with an int, and need room in it to round up and to step into padding.
Rule MaxElements();
// Keeps positions in the padding, and a pool's sum of codes, within an int.
Rule MaxWindow(ops::Window2d (*window_of)(const NodeView&));
// The same for a reduction's sum of codes.
Rule MaxSummedCodes();
// A transposed convolution has a slice for each position within its strides.
Rule MaxPhases();
// Each operand is a parameter of the kernel, and a device need only take 1 KiB of those.
Rule MaxOperands();

Rule ConstantBias();
// A kernel cannot stop at a division by zero.
Rule PositiveDivisor();
Rule CastableResult();
Rule TableOfResultType();

Rule PerTensorQuantization();
// Without a quantization, int8 and int16 are plain integers, which wrap around where codes saturate.
Rule NoPlainCodes();
Rule NoInt32Codes();

}  // namespace allot::opencl
