#include "core/ops/weighted.h"

#include <algorithm>

#include "core/ops/checks.h"

namespace allot::ops {

Status CheckWeighted(const Tensor& input, const Tensor& weights, int channel_axis, const Tensor* bias,
                     const Tensor& output) {
  using enum DataType;
  ALLOT_TRY(CheckType(input, "the input", {kFloat32, kFloat16, kInt8, kUInt8, kInt16}));
  ALLOT_TRY(CheckType(output, "the output", {input.type}));
  ALLOT_TRY(CheckPerTensor(input, "the input"));
  ALLOT_TRY(CheckPerTensor(output, "the output"));

  const bool is_float = input.type == kFloat32 || input.type == kFloat16;
  ALLOT_TRY(is_float ? CheckType(weights, "the weights", {input.type, kInt8, kUInt8})
                     : CheckType(weights, "the weights", {input.type == kUInt8 ? kUInt8 : kInt8}));
  ALLOT_VALIDATE(!weights.quantization.per_axis() || weights.quantization.axis == channel_axis,
                 "the weights are quantized along axis {}, but their output channels lie along axis {}",
                 weights.quantization.axis, channel_axis);
  const auto& zero_points = weights.quantization.zero_points;
  ALLOT_VALIDATE(is_float || std::ranges::adjacent_find(zero_points, std::not_equal_to()) == zero_points.end(),
                 "the weights' channels must share one zero point");
  if (!bias) return {};

  ALLOT_TRY(is_float               ? CheckType(*bias, "the bias", {input.type})
            : input.type == kInt16 ? CheckType(*bias, "the bias", {kInt64, kInt32})
                                   : CheckType(*bias, "the bias", {kInt32}));
  ALLOT_VALIDATE(bias->element_count() == weights.shape[channel_axis], "the bias has {} values for {} output channels",
                 bias->element_count(), weights.shape[channel_axis]);
  return {};
}

LayerInputs LayerInputs::Of(const NodeView& node) {
  return node.def().steering.contains(0) ? LayerInputs{.data = 2, .bias = 3} : LayerInputs();
}

const Tensor* BiasOf(const NodeView& node) {
  const int position = LayerInputs::Of(node).bias;
  return node.has_input(position) ? &node.input(position) : nullptr;
}

Status CheckWeighted(const NodeView& node, int channel_axis) {
  return CheckWeighted(DataOf(node), node.input(1), channel_axis, BiasOf(node), node.output());
}

}  // namespace allot::ops
