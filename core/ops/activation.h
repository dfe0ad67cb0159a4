// The activation that an operator applies to its own result.
#pragma once

#include <limits>

#include "core/error.h"
#include "core/quantization.h"

namespace allot::ops {

enum class Activation { kNone, kRelu, kReluN1To1, kRelu6, kTanh, kSignBit };

// Outside the recurrent operators, only the activations that clamp can be fused.
inline Status CheckClamps(Activation activation) {
  ALLOT_REQUIRE(activation <= Activation::kRelu6, kUnsupported,
                "only ReLU and its kin can be fused into this operator");
  return {};
}

constexpr Range<float> ClampRange(Activation activation) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (activation == Activation::kRelu) return {0, kInfinity};
  if (activation == Activation::kReluN1To1) return {-1, 1};
  if (activation == Activation::kRelu6) return {0, 6};
  return {-kInfinity, kInfinity};
}

// The same as codes of `output`.
inline Range<int32_t> ClampCodes(Activation activation, const TensorInfo& output) {
  return Quantizer(output).Quantize(ClampRange(activation));
}

}  // namespace allot::ops
