// The arithmetic of layers with weights, so that each layer's loops are written once for all precisions.
#pragma once

#include <array>

#include "core/error.h"
#include "core/kernel.h"
#include "core/ops/activation.h"
#include "core/ops/weighted.h"
#include "kernels/portable/requantization.h"
#include "kernels/portable/wrapping.h"

namespace allot::kernels {

struct FloatArithmetic {
  using Value = float;
  using Weight = float;
  using Sum = float;

  Range<float> range;

  static Sum Product(Value value, Weight weight) { return value * weight; }
  Value Finish(Sum sum, int64_t /*channel*/) const { return range.Clamp(sum); }

  // Separate partial sums let the compiler use vectors, which it may not do to one chain of float additions.
  static Sum Dot(const Value* values, const Weight* weights, int64_t count) {
    constexpr int kLanes = 8;
    std::array<float, kLanes> lanes{};
    int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      for (int lane = 0; lane < kLanes; ++lane) lanes[lane] += values[i + lane] * weights[i + lane];
    }
    float sum = 0;
    for (; i < count; ++i) sum += values[i] * weights[i];
    for (const float lane : lanes) sum += lane;
    return sum;
  }
};

template <typename V, typename W, typename S>
struct IntegerArithmetic {
  using Value = V;
  using Weight = W;
  using Sum = S;
  // 8-bit codes less their zero point fit 16 bits, for which processors have paired multiply-adds.
  using Centered = std::conditional_t<sizeof(V) == 1, int16_t, int32_t>;

  Centered value_zero_point;
  Centered weight_zero_point;
  SumsToCodes to_codes;

  static IntegerArithmetic For(const Tensor& input, const Tensor& weights, const Tensor& output,
                               ops::Activation activation) {
    return {static_cast<Centered>(input.quantization.zero_point()),
            static_cast<Centered>(weights.quantization.zero_point()), SumsToCodes(input, weights, output, activation)};
  }

  Sum Product(Value value, Weight weight) const {
    return static_cast<Centered>(value - value_zero_point) * static_cast<Centered>(weight - weight_zero_point);
  }
  Value Finish(Sum sum, int64_t channel) const { return static_cast<Value>(to_codes(sum, channel)); }

  Sum Dot(const Value* values, const Weight* weights, int64_t count) const {
    Sum sum = 0;
    for (int64_t i = 0; i < count; ++i) sum = Plus(sum, Product(values[i], weights[i]));
    return sum;
  }
};

// Returns make(arithmetic) for the precision of these tensors. The bias, which may be null, has the type of a Sum.
template <typename Make>
Result<Kernel> ForArithmetic(const Tensor& input, const Tensor& weights, const Tensor* bias, const Tensor& output,
                             ops::Activation activation, Make&& make) {
  if (input.type == DataType::kFloat32) return make(FloatArithmetic{ops::ClampRange(activation)});
  const auto integer = [&]<typename Arithmetic>(std::type_identity<Arithmetic>) {
    return make(Arithmetic::For(input, weights, output, activation));
  };
  if (input.type == DataType::kInt8) return integer(std::type_identity<IntegerArithmetic<int8_t, int8_t, int32_t>>());
  if (input.type == DataType::kUInt8)
    return integer(std::type_identity<IntegerArithmetic<uint8_t, uint8_t, int32_t>>());
  if (bias && bias->type == DataType::kInt32)
    return integer(std::type_identity<IntegerArithmetic<int16_t, int8_t, int32_t>>());
  return integer(std::type_identity<IntegerArithmetic<int16_t, int8_t, int64_t>>());
}

// The same for a layer's own tensors.
template <typename Make>
Result<Kernel> ForArithmetic(const NodeView& node, ops::Activation activation, Make&& make) {
  return ForArithmetic(ops::DataOf(node), node.input(1), ops::BiasOf(node), node.output(), activation, make);
}

}  // namespace allot::kernels
