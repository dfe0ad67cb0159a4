#include "delegates/simd/support.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/ops/convolution.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/recurrent.h"
#include "core/ops/reduction.h"
#include "core/rules.h"
#include "kernels/simd/kernels.h"
#include "kernels/simd/means.h"

namespace allot::simd {
namespace {

Rule OneGroup() {
  return {"conv.groups", "there must be one group", "split it into one convolution for each group",
          [](const NodeView& node) -> Violation {
            return ops::ConvGroups(node) == 1 ? Violation() : fmt::format("there are {}", ops::ConvGroups(node));
          }};
}

Rule NoMultiplier() {
  return {"depthwise.multiplier", "depth multiplier must be 1", "repeat the channels first",
          [](const NodeView& node) -> Violation {
            const int64_t multiplier = node.output().shape[3] / std::max<int64_t>(node.input().shape[3], 1);
            return multiplier == 1 ? Violation() : fmt::format("is {}", multiplier);
          }};
}

// The padding is held in memory.
Rule ModestWindow() {
  constexpr int64_t kLongest = 64;
  return {"window.max", fmt::format("the dilated filter must span at most {}", kLongest), "use a smaller filter",
          [=](const NodeView& node) -> Violation {
            const ops::Window2d window = ops::DepthwiseWindow(node);
            if (std::max(window.y.span(), window.x.span()) <= kLongest) return {};
            return fmt::format("spans {}x{}", window.y.span(), window.x.span());
          }};
}

Rule PlainLayer() {
  return {"layer.form",
          "the output must have the input's type, weights must be in plain order, and int16 must have the zero point 0",
          "quantize the model with a current converter", [](const NodeView& node) -> Violation {
            const auto* attrs = std::any_cast<ops::FullyConnectedAttrs>(&node.node().attributes);
            if (attrs && attrs->shuffled) return "they are shuffled";
            if (node.output().type != node.input().type) return fmt::format("it is {}", Name(node.output().type));
            const int32_t zero_point =
                node.input().type == DataType::kInt16 ? node.input().quantization.zero_point() : 0;
            return zero_point == 0 ? Violation() : fmt::format("it has {}", zero_point);
          }};
}

Rule NarrowWeights() {
  return {"weights.type", "quantized weights must have 8 bits", "quantize the weights to int8",
          [](const NodeView& node) {
            return node.input(1).type == DataType::kInt16 ? Violation("they have 16") : Violation();
          }};
}

Rule ComputedInput() {
  return {"input.computed", "the first input must not be constant", "leave out --no-optimize, so that it is folded",
          [](const NodeView& node) { return node.input().constant ? Violation("it is") : Violation(); }};
}

Rule ComputedMatrices() {
  return {"matmul.form", "the right operand must be computed, and the left one not transposed",
          "use a fully connected layer for constant weights", [](const NodeView& node) -> Violation {
            if (node.attrs<ops::BatchMatMulAttrs>().transpose_left) return "the left is transposed";
            return node.input(1).constant ? Violation("the right is constant") : Violation();
          }};
}

Rule PlainOperands() {
  return {"operand.shape", "a computed operand must have the output's shape and type, and any other one its type",
          "broadcast it first", [](const NodeView& node) {
            const Node* alone = &node.node();
            return kernels::simd::RunsAsOne(node.graph(), {&alone, 1}) ? Violation() : Violation("they do not");
          }};
}

Rule PlainSoftmax() {
  using kernels::simd::kLongestSoftmax;
  return {"softmax.form", fmt::format("beta must be positive, and the last axis at most {} long", kLongestSoftmax),
          "leave it to xnnpack", [](const NodeView& node) -> Violation {
            const float beta = node.attrs<ops::SoftmaxAttrs>().beta;
            if (!(beta > 0)) return fmt::format("beta is {}", beta);
            const int64_t length = node.input().shape.back();
            return length <= kLongestSoftmax ? Violation() : fmt::format("it is {}", length);
          }};
}

Rule AlongLastAxis() {
  constexpr int64_t kLongest = 1 << 16;
  return {"axis.last", fmt::format("the axis must be the last, and at most {} long", kLongest), "transpose it first",
          [=](const NodeView& node) -> Violation {
            const int axis = ops::ReducedAxes(node)[0];
            const int64_t length = node.input().shape[axis];
            if (axis + 1 == node.input().rank() && length <= kLongest) return {};
            return fmt::format("is axis {}, of {}", axis, length);
          }};
}

Rule NeighbouringAxes() {
  // Up to here a sum of codes is exact in float32.
  constexpr int64_t kMost = 1 << 16;
  return {"mean.axes", fmt::format("the axes must be neighbours, with at most {} elements together", kMost),
          "leave it to xnnpack", [=](const NodeView& node) -> Violation {
            const auto shape = kernels::simd::MeanShape::Of(node);
            if (!shape) return "they are not";
            return shape->count <= kMost ? Violation() : fmt::format("they have {}", shape->count);
          }};
}

Rule ZeroPadding() {
  return {"pad.value", "no padding value may be given, and int16 must have the zero point 0", "leave the value out",
          [](const NodeView& node) -> Violation {
            if (node.has_input(2)) return "one is given";
            const int32_t zero_point = node.output().quantization.zero_point();
            return node.output().type != DataType::kInt16 || zero_point == 0 ? Violation()
                                                                             : fmt::format("it has {}", zero_point);
          }};
}

Rule PlainLstm() {
  return {"lstm.form",
          "it must use tanh and float32 states, and have four gates of constant float32 or symmetric int8 matrices, "
          "without peepholes, "
          "normalization or projection",
          "leave it to the portable kernel", [](const NodeView& node) -> Violation {
            const ops::RecurrentPass pass = ops::Passes(node)[0];
            const auto is_plain = [&](int position) {
              const Tensor& matrix = node.input(position);
              return matrix.constant && matrix.rank() == 2 &&
                     matrix.type == node.input(pass.gates.back().weights).type &&
                     (matrix.type == DataType::kFloat32 || matrix.type == DataType::kInt8) &&
                     matrix.quantization.axis == 0 &&
                     std::ranges::none_of(matrix.quantization.zero_points, std::identity());
            };
            const bool has_plain_gates = std::ranges::all_of(pass.gates, [&](const ops::Gate& gate) {
              return gate.weights != kNoTensor && gate.peephole_weights == kNoTensor &&
                     gate.norm_weights == kNoTensor && is_plain(gate.weights) && is_plain(gate.recurrent_weights) &&
                     node.input(gate.bias).constant && node.input(gate.bias).type == DataType::kFloat32;
            });
            const bool is_real =
                node.output().type == DataType::kFloat32 &&
                std::ranges::all_of(std::array{pass.input, pass.hidden_state, pass.cell_state},
                                    [&](int position) { return node.input(position).type == DataType::kFloat32; });
            const bool holds = is_real && has_plain_gates && pass.projection_weights == kNoTensor &&
                               node.attrs<ops::RecurrentAttrs>().activation == ops::Activation::kTanh;
            return holds ? Violation() : Violation("it has another form");
          }};
}

}  // namespace

SupportTable MakeSupport() {
  SupportTable table = {.delegate = "simd",
                        .device = Device::kCpu,
                        .common_rules = {rules::NoEmptyTensor()},
                        .fusions = {Fusion::kPad, Fusion::kScale, Fusion::kShift, Fusion::kActivation},
                        .runs_as_one = kernels::simd::RunsAsOne};
  const auto layer = [](std::vector<Rule> own) {
    own.insert(own.end(), {ComputedInput(), rules::ConstantWeights(), NarrowWeights(), PlainLayer()});
    return OperatorSupport{kFloat | kQuantized | PrecisionSet{Precision::kDynamicRange}, std::move(own)};
  };
  table.operators = {
      {"CONV_2D", layer({OneGroup()})},
      {"DEPTHWISE_CONV_2D", layer({NoMultiplier(), ModestWindow()})},
      {"FULLY_CONNECTED", layer({})},
      {"RESIZE_BILINEAR", {kFloat | kQuantized8, {ComputedInput()}}},
      {"ARG_MAX", {kQuantized8, {ComputedInput(), AlongLastAxis()}}},
      {"MEAN", {kFloat | kQuantized8, {ComputedInput(), NeighbouringAxes()}}},
      {"SOFTMAX", {kFloat | kQuantized8, {PlainOperands(), PlainSoftmax()}}},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM",
       {kFloat | PrecisionSet{Precision::kDynamicRange}, {ComputedInput(), PlainLstm()}}},
      {"PAD", {kFloat | kQuantized, {ZeroPadding()}}},
      {"BATCH_MATMUL", {kFloat | PrecisionSet{Precision::kInt8}, {ComputedInput(), ComputedMatrices(), PlainLayer()}}},
  };
  for (const std::string_view type :
       {"RESHAPE", "SQUEEZE", "EXPAND_DIMS", "CONCATENATION", "PACK", "UNPACK", "SPLIT", "SPLIT_V", "SLICE",
        "STRIDED_SLICE", "TRANSPOSE", "DEPTH_TO_SPACE", "SPACE_TO_DEPTH"})
    table.operators[std::string(type)] = {kFloat | kQuantized8, {rules::SameQuantization()}};
  const auto add_stage = [&](std::string_view type, PrecisionSet precisions) {
    OperatorSupport& support = table.operators[std::string(type)];
    support = {support.precisions | precisions, {PlainOperands()}};
  };
  for (const std::string_view type : kernels::simd::kTabulatedTypes) add_stage(type, kQuantized8);
  for (const std::string_view type : {"ADD", "SUB", "MUL", "PRELU", "RELU", "RELU6", "LEAKY_RELU", "HARD_SWISH",
                                      "LOGISTIC", "DIV", "SQUARE", "SQUARED_DIFFERENCE", "SQRT", "RSQRT"})
    add_stage(type, kFloat);
  return table;
}

}  // namespace allot::simd
