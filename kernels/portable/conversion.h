// Between float32 and what stands for it: codes, quantized per tensor or per axis, and float16.
#pragma once

#include <cstddef>

#include "core/tensor.h"

namespace allot::kernels {

// `tensor` describes `values`, which may be float32 too. ToFloat also reads the int32 or int64 codes of a bias.
void ToFloat(const TensorInfo& tensor, const std::byte* values, float* reals);
void FromFloat(const TensorInfo& tensor, const float* reals, std::byte* values);

// A constant's real values, in a copy.
Result<Bytes> FloatValues(const Tensor& constant);

}  // namespace allot::kernels
