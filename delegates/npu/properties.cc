#include "delegates/npu/properties.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/ops/padding.h"
#include "core/ops/recurrent.h"
#include "core/ops/resize.h"
#include "core/ops/slicing.h"
#include "core/rules.h"
#include "delegates/npu/neighbours.h"
#include "delegates/npu/node_facts.h"
#include "delegates/npu/windows.h"

// A profile may attach any rule to any operator, so each function here first makes sure that it applies.
namespace allot::npu {
namespace {

Violation DescribeAxes(const NodeView& node, const std::vector<int>& axes) {
  const Tensor& input = node.input();
  Shape in_file;
  for (const int axis : axes) in_file.push_back(input.file_axes.empty() ? axis : input.file_axes[axis]);
  return fmt::format("the axes are {} of {}", ToString(in_file), ToString(input.AsInFile().shape));
}

Rule SpatialReduction() {
  return {.requirement = "only height and width of an NHWC tensor may be reduced", .check = [](const NodeView& node) {
            const std::vector<int> axes = ReducedAxesOf(node);
            const bool spatial = axes.empty() || (node.input().rank() == 4 && axes == std::vector{1, 2});
            return spatial ? Violation() : DescribeAxes(node, axes);
          }};
}

Rule ChannelReduction() {
  return {.requirement = "only the last axis may be reduced", .check = [](const NodeView& node) {
            const std::vector<int> axes = ReducedAxesOf(node);
            return axes.empty() || axes[0] == node.input().rank() - 1 ? Violation() : DescribeAxes(node, axes);
          }};
}

bool IsPerChannel(const Tensor& tensor) {
  return tensor.element_count() == 1 || tensor.element_count() == tensor.shape.back();
}

Rule ChannelBroadcast() {
  return {.requirement = "an operand may be broadcast only from a scalar or from one value for each channel",
          .check = [](const NodeView& node) -> Violation {
            if (node.output_count() == 0) return {};
            for (const Tensor* tensor : DataTensors(node)) {
              if (!IsPerChannel(*tensor) && tensor->element_count() != node.output().element_count())
                return fmt::format("{} becomes {}", ToString(tensor->AsInFile().shape),
                                   ToString(node.output().AsInFile().shape));
            }
            return {};
          }};
}

template <int Position>
Rule PerChannelConstant() {
  return {.requirement = fmt::format("a constant {} operand must be a scalar or have one value for each channel",
                                     Position == 0 ? "first" : "second"),
          .check = [](const NodeView& node) -> Violation {
            if (!node.has_input(Position) || !node.input(Position).constant || IsPerChannel(node.input(Position)))
              return {};
            return "is " + ToString(node.input(Position).AsInFile().shape);
          }};
}

Rule Reflects() {
  return {.requirement = "the mode must be REFLECT", .check = [](const NodeView& node) {
            const auto* attrs = AttributesIf<ops::MirrorPadAttrs>(node);
            return attrs && attrs->repeats_edge ? Violation("is SYMMETRIC") : Violation();
          }};
}

Rule SpatialSteps() {
  return {.requirement = "only height and width may have a step other than 1",
          .check = [](const NodeView& node) -> Violation {
            if (!AttributesIf<ops::StridedSliceAttrs>(node)) return {};
            const std::vector<ops::SliceAxis> axes = ops::SliceAxes(node);
            for (size_t i = 0; i < axes.size(); ++i) {
              const bool spatial = i + 3 == axes.size() || i + 2 == axes.size();
              if (!spatial && axes[i].step != 1) return fmt::format("axis {} has {}", i, axes[i].step);
            }
            return {};
          }};
}

Rule NoPoolActivation() {
  return {.requirement = "a pool must have no fused activation", .check = [](const NodeView& node) {
            const auto* attrs = AttributesIf<ops::PoolAttrs>(node);
            return attrs && attrs->activation != ops::Activation::kNone ? Violation("has one") : Violation();
          }};
}

Violation FindLstmVariant(const NodeView& node) {
  const auto* attrs = AttributesIf<ops::RecurrentAttrs>(node);
  if (!attrs || attrs->basic) return {};
  for (const ops::RecurrentPass& pass : ops::Passes(node)) {
    if (!pass.is_lstm()) continue;
    if (pass.projection_weights != kNoTensor) return "has a projection";
    if (pass.gates[ops::kInputGate].weights == kNoTensor) return "has a coupled input gate";
    if (pass.gates[ops::kForgetGate].peephole_weights != kNoTensor) return "has peepholes";
    if (pass.gates[ops::kForgetGate].norm_weights != kNoTensor) return "has layer normalization";
  }
  return {};
}

Rule PlainLstm() { return {.requirement = "an LSTM must have four plain gates", .check = FindLstmVariant}; }

Rule HasNeighbour() {
  return {.requirement = "another operator must come before or after it", .check = [](const NodeView& node) {
            return StandsAlone(node) ? Violation("it leads from the model's inputs to an output") : Violation();
          }};
}

Rule NoQuantizeAfter() {
  return {.requirement = "the result must stay in floats", .check = [](const NodeView& node) {
            return PrecedesQuantize(node) ? Violation("a QUANTIZE follows") : Violation();
          }};
}

Rule FloatOutput() {
  return {.requirement = "the output must be float32", .check = [](const NodeView& node) -> Violation {
            if (node.output().type == DataType::kFloat32) return {};
            return fmt::format("is {}", Name(node.output().type));
          }};
}

// The shared rules below take a node's first input and first output for granted.
template <Rule (*Make)()>
Rule WithInputAndOutput() {
  Rule rule = Make();
  rule.check = [check = std::move(rule.check)](const NodeView& node) {
    return node.has_input(0) && node.output_count() > 0 ? check(node) : Violation();
  };
  return rule;
}

bool IsPadded(const NodeView& node) {
  const auto window = WindowOf(node);
  return window && std::max({window->y.pad_before, window->y.pad_after, window->x.pad_before, window->x.pad_after}) > 0;
}

bool IsDilated(const NodeView& node) {
  const auto window = WindowOf(node);
  return window && std::max(window->y.dilation, window->x.dilation) > 1;
}

bool HasHalfPixelCenters(const NodeView& node) {
  const auto* attrs = AttributesIf<ops::ResizeAttrs>(node);
  return attrs && attrs->half_pixel_centers;
}

bool ReducesChannels(const NodeView& node) {
  const std::vector<int> axes = ReducedAxesOf(node);
  return !axes.empty() && axes.back() == node.input().rank() - 1;
}

}  // namespace

std::span<const Property> Properties() {
  static constexpr Property kProperties[] = {
      {"channel_broadcast", ChannelBroadcast},
      {"channel_reduction", ChannelReduction},
      {"constant_second_input", [] { return rules::ConstantInput(1, "the second input"); }},
      {"constant_weights", rules::ConstantWeights},
      {"float_output", WithInputAndOutput<FloatOutput>},
      {"has_neighbour", HasNeighbour},
      {"no_empty_tensor", rules::NoEmptyTensor},
      {"no_pool_activation", NoPoolActivation},
      {"no_quantize_after", NoQuantizeAfter},
      {"per_channel_first_constant", PerChannelConstant<0>},
      {"per_channel_second_constant", PerChannelConstant<1>},
      {"plain_lstm", PlainLstm},
      {"quantized_input", WithInputAndOutput<rules::QuantizedInput>},
      {"reflect_mode", Reflects},
      {"same_quantization", WithInputAndOutput<rules::SameQuantization>},
      {"spatial_reduction", SpatialReduction},
      {"spatial_steps", SpatialSteps},
  };
  return kProperties;
}

std::span<const Condition> Conditions() {
  static constexpr Condition kConditions[] = {
      {"after_dequantize", "after DEQUANTIZE", FollowsDequantize},
      {"dilated", "with dilation", IsDilated},
      {"half_pixel_centers", "with half-pixel centers", HasHalfPixelCenters},
      {"padded", "with padding", IsPadded},
      {"reduces_channels", "to reduce the channels", ReducesChannels},
      {"stands_alone", "from the model's inputs straight to an output", StandsAlone},
  };
  return kConditions;
}

Rule When(const Condition& condition, Rule rule) {
  rule.requirement = fmt::format("{}, {}", condition.wording, rule.requirement);
  rule.check = [holds = condition.holds, check = std::move(rule.check)](const NodeView& node) {
    return holds(node) ? check(node) : Violation();
  };
  return rule;
}

}  // namespace allot::npu
