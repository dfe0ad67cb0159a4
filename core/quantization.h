// Between real numbers and quantized codes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "allot/tensor.h"

namespace allot {

// Whether tensors of this type hold quantized codes.
constexpr bool IsCodeType(DataType type) {
  return type == DataType::kInt8 || type == DataType::kUInt8 || type == DataType::kInt16;
}

template <typename T>
struct Range {
  T min;
  T max;

  constexpr T Clamp(T value) const { return std::min(std::max(value, min), max); }
};

// All the codes of a code type.
constexpr Range<int32_t> CodeRange(DataType type) {
  if (type == DataType::kInt8) return {-128, 127};
  if (type == DataType::kUInt8) return {0, 255};
  return {-32768, 32767};
}

// One scale and zero point, and the codes that they can yield.
struct Quantizer {
  float scale;
  int32_t zero_point;
  Range<int32_t> codes;

  explicit Quantizer(const TensorInfo& tensor, int64_t axis_index = 0)
      : scale(tensor.quantization.scale(axis_index)),
        zero_point(tensor.quantization.zero_point(axis_index)),
        codes(CodeRange(tensor.type)) {}

  float Dequantize(int32_t code) const { return scale * static_cast<float>(code - zero_point); }

  // Rounds halves away from zero, and saturates. NaN becomes the lowest code.
  int32_t Quantize(float real) const {
    constexpr float kBeyondAnyCode = 1 << 20;
    const float steps = std::min(kBeyondAnyCode, std::max(-kBeyondAnyCode, real / scale));
    // Adding the float just below a half and truncating is std::round, without the call.
    return codes.Clamp(static_cast<int32_t>(steps + std::copysign(0.49999997F, steps)) + zero_point);
  }

  Range<int32_t> Quantize(Range<float> reals) const { return {Quantize(reals.min), Quantize(reals.max)}; }
};

// Whether a code means the same in both tensors.
inline bool SameQuantization(const TensorInfo& a, const TensorInfo& b) {
  return a.type == b.type && (!IsCodeType(a.type) || (a.quantization.scale() == b.quantization.scale() &&
                                                      a.quantization.zero_point() == b.quantization.zero_point()));
}

}  // namespace allot
