// The integer recipes of quantized operators. Other delegates use them to get the portable kernels' bits.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/graph.h"
#include "core/ops/activation.h"
#include "kernels/portable/fixed_point.h"

namespace allot::kernels {

// From the sums of a convolution or a fully connected layer to codes.
struct SumsToCodes {
  std::vector<Multiplier> multipliers;  // One for each output channel.
  int32_t zero_point;
  Range<int32_t> codes;

  SumsToCodes(const Tensor& input, const Tensor& weights, const Tensor& output, ops::Activation activation);

  template <typename Sum>
  int32_t operator()(Sum sum, int64_t channel) const {
    return codes.Clamp(multipliers[channel].Apply(sum) + zero_point);
  }
};

// ADD and SUB. Both operands are shifted up and brought to a common scale, in which they add.
struct QuantizedSum {
  int shift;
  int32_t a_zero_point, b_zero_point, zero_point;
  Multiplier a_multiplier, b_multiplier, multiplier;
  int32_t b_sign;
  Range<int32_t> codes;

  QuantizedSum(const NodeView& node, bool subtracts);

  int32_t operator()(int32_t a, int32_t b) const {
    const int32_t scaled_a = a_multiplier.Apply((a - a_zero_point) * (1 << shift));
    const int32_t scaled_b = b_multiplier.Apply((b - b_zero_point) * (1 << shift));
    return codes.Clamp(multiplier.Apply(scaled_a + b_sign * scaled_b) + zero_point);
  }
};

// MUL.
struct QuantizedProduct {
  int32_t a_zero_point, b_zero_point, zero_point;
  Multiplier multiplier;
  Range<int32_t> codes;

  explicit QuantizedProduct(const NodeView& node);

  int32_t operator()(int32_t a, int32_t b) const {
    const auto product = static_cast<int32_t>(int64_t{a - a_zero_point} * (b - b_zero_point));
    return codes.Clamp(multiplier.Apply(product) + zero_point);
  }
};

// From the codes of one tensor to those of another. `gain` scales the real value on the way.
struct Requantizer {
  int32_t from_zero_point, to_zero_point;
  Multiplier multiplier;
  Range<int32_t> codes;

  Requantizer(const TensorInfo& from, const TensorInfo& to, double gain = 1);

  int32_t operator()(int32_t code) const {
    return codes.Clamp(multiplier.Apply(code - from_zero_point) + to_zero_point);
  }
};

// Any function from 8-bit codes to 8-bit codes, indexed by the input's byte.
using ByteTable = std::array<uint8_t, 256>;
ByteTable Tabulate(DataType input, const std::function<int32_t(int32_t)>& code_to_code);

}  // namespace allot::kernels
