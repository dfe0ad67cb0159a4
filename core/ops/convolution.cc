#include "core/ops/convolution.h"

#include "core/ops/checks.h"
#include "core/ops/weighted.h"

namespace allot::ops {
namespace {

constexpr int kConvChannelAxis = 0;
constexpr int kDepthwiseChannelAxis = 3;

Window2d WindowOf(const NodeView& node, int channel_axis) {
  const auto& attrs = node.attrs<ConvAttrs>();
  const Shape& input = node.input(0).shape;
  const Shape& filter = node.input(1).shape;
  const auto [before, after] = attrs.margins.value_or(ConvAttrs::Margins{{0, 0}, {0, 0}});
  return {
      .batch = input[0],
      .y = WindowAxis::Slide(attrs.padding, input[1], filter[1], attrs.stride.height, attrs.dilation.height)
               .Padded(before.height, after.height),
      .x = WindowAxis::Slide(attrs.padding, input[2], filter[2], attrs.stride.width, attrs.dilation.width)
               .Padded(before.width, after.width),
      .input_channels = input[3],
      .output_channels = filter[channel_axis],
  };
}

Result<Window2d> CheckedWindow(const NodeView& node, int channel_axis) {
  const auto& attrs = node.attrs<ConvAttrs>();
  ALLOT_TRY(CheckPositive(attrs.stride, "the stride"));
  ALLOT_TRY(CheckPositive(attrs.dilation, "the dilation"));
  ALLOT_TRY(CheckClamps(attrs.activation));
  ALLOT_TRY(CheckRank(node.input(0), "the input", 4));
  ALLOT_TRY(CheckRank(node.input(1), "the filter", 4));
  ALLOT_VALIDATE(node.input(1).element_count() > 0, "the filter {} is empty", ToString(node.input(1).shape));
  ALLOT_VALIDATE(node.input(0).shape[3] > 0, "the input {} has no channels", ToString(node.input(0).shape));
  ALLOT_TRY(CheckWeighted(node, channel_axis));
  const Window2d window = WindowOf(node, channel_axis);
  ALLOT_TRY(CheckFits(window.y));
  ALLOT_TRY(CheckFits(window.x));
  return window;
}

Result<Shapes> InferConv(const NodeView& node) {
  ALLOT_ASSIGN(const Window2d window, CheckedWindow(node, kConvChannelAxis));
  const int64_t depth = node.input(1).shape[3];
  ALLOT_VALIDATE(window.input_channels % depth == 0, "the input has {} channels, but the filter takes {}",
                 window.input_channels, depth);
  ALLOT_VALIDATE(window.output_channels % ConvGroups(node) == 0,
                 "the input has {} channels and the filter takes {}, but {} output channels do not make {} groups",
                 window.input_channels, depth, window.output_channels, ConvGroups(node));
  return Shapes{window.output_shape()};
}

Result<Shapes> InferDepthwise(const NodeView& node) {
  ALLOT_ASSIGN(const Window2d window, CheckedWindow(node, kDepthwiseChannelAxis));
  ALLOT_VALIDATE(node.input(1).shape[0] == 1, "the filter's first dimension must be 1, but its shape is {}",
                 ToString(node.input(1).shape));
  ALLOT_VALIDATE(window.output_channels % window.input_channels == 0,
                 "the filter's {} channels are no multiple of the input's {}", window.output_channels,
                 window.input_channels);
  return Shapes{window.output_shape()};
}

// Every output pixel uses each weight once.
double Macs(const NodeView& node) {
  return static_cast<double>(ElementCount(node.output().shape, 0, 3) * node.input(1).element_count());
}

OpDef Convolution(std::string name, Result<Shapes> (*infer)(const NodeView&)) {
  return {.name = std::move(name), .inputs = {2, 3}, .infer = infer, .weights = 1, .operations = Macs};
}

}  // namespace

OpDef Conv2d() { return Convolution("CONV_2D", InferConv); }

Window2d ConvWindow(const NodeView& node) { return WindowOf(node, kConvChannelAxis); }

int64_t ConvGroups(const NodeView& node) { return node.input(0).shape[3] / node.input(1).shape[3]; }

OpDef DepthwiseConv2d() { return Convolution("DEPTHWISE_CONV_2D", InferDepthwise); }

Window2d DepthwiseWindow(const NodeView& node) { return WindowOf(node, kDepthwiseChannelAxis); }

}  // namespace allot::ops
