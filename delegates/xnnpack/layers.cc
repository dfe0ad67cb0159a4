#include <fmt/core.h>

#include <algorithm>

#include "core/ops/convolution.h"
#include "core/ops/matrix.h"
#include "core/ops/pooling.h"
#include "core/ops/resize.h"
#include "core/rules.h"
#include "delegates/xnnpack/operators.h"

namespace allot::xnnpack {
namespace {

// A window's numbers as XNNPACK takes them. WindowFits has checked that they do.
struct Axis {
  explicit Axis(const ops::WindowAxis& axis)
      : filter(static_cast<uint32_t>(axis.filter)),
        stride(static_cast<uint32_t>(axis.stride)),
        dilation(static_cast<uint32_t>(axis.dilation)),
        before(static_cast<uint32_t>(axis.pad_before)),
        after(static_cast<uint32_t>(axis.pad_after)) {}

  uint32_t filter, stride, dilation, before, after;
};

// XNNPACK quantizes activations on the fly only for symmetric int8 weights.
SubgraphBuilder::Layer DefineLayer(SubgraphBuilder& builder, const NodeView& node, int channel_axis,
                                   int quantized_axes) {
  const Tensor& weights = node.input(1);
  const bool symmetric =
      weights.type == DataType::kInt8 &&
      std::ranges::all_of(weights.quantization.zero_points, [](int32_t point) { return point == 0; });
  return builder.DefineLayer(node.input(0), weights, channel_axis, node.has_input(2) ? &node.input(2) : nullptr,
                             {symmetric ? quantized_axes : 0});
}

xnn_status DefineConv(SubgraphBuilder& builder, const NodeView& node) {
  const ops::Window2d window = ops::ConvWindow(node);
  const Axis y(window.y);
  const Axis x(window.x);
  const auto groups = static_cast<uint32_t>(ops::ConvGroups(node));
  const Range<float> range = ops::ClampRange(node.attrs<ops::ConvAttrs>().activation);
  const auto layer = DefineLayer(builder, node, 0, groups == 1 ? 3 : 0);
  return xnn_define_convolution_2d(builder.subgraph(), y.before, x.after, y.after, x.before, y.filter, x.filter,
                                   y.stride, x.stride, y.dilation, x.dilation, groups, window.input_channels / groups,
                                   window.output_channels / groups, range.min, range.max, layer.input, layer.weights,
                                   layer.bias, builder.Value(node.output()), 0);
}

xnn_status DefineDepthwise(SubgraphBuilder& builder, const NodeView& node) {
  const ops::Window2d window = ops::DepthwiseWindow(node);
  const Axis y(window.y);
  const Axis x(window.x);
  const Range<float> range = ops::ClampRange(node.attrs<ops::ConvAttrs>().activation);
  const auto layer = DefineLayer(builder, node, 3, 0);
  return xnn_define_depthwise_convolution_2d(
      builder.subgraph(), y.before, x.after, y.after, x.before, y.filter, x.filter, y.stride, x.stride, y.dilation,
      x.dilation, static_cast<uint32_t>(window.output_channels / window.input_channels), window.input_channels,
      range.min, range.max, layer.input, layer.weights, layer.bias, builder.Value(node.output()), 0);
}

xnn_status DefineFullyConnected(SubgraphBuilder& builder, const NodeView& node) {
  const auto& attrs = node.attrs<ops::FullyConnectedAttrs>();
  const Range<float> range = ops::ClampRange(attrs.activation);
  const Shape& input = node.input().shape;
  const bool rows_are_innermost = !input.empty() && input.back() == node.input(1).shape[1];
  const auto layer = DefineLayer(builder, node, 0, rows_are_innermost ? 1 : 0);
  return xnn_define_fully_connected(builder.subgraph(), range.min, range.max, layer.input, layer.weights, layer.bias,
                                    builder.Value(node.output()), attrs.keep_dims ? 0 : XNN_FLAG_TENSORFLOW_RESHAPE_2D);
}

xnn_status DefineAveragePool(SubgraphBuilder& builder, const NodeView& node) {
  const Axis y(ops::PoolWindow(node).y);
  const Axis x(ops::PoolWindow(node).x);
  const Range<float> range = ops::ClampRange(node.attrs<ops::PoolAttrs>().activation);
  return xnn_define_average_pooling_2d(builder.subgraph(), y.before, x.after, y.after, x.before, y.filter, x.filter,
                                       y.stride, x.stride, range.min, range.max, builder.Value(node.input()),
                                       builder.Value(node.output()), 0);
}

xnn_status DefineMaxPool(SubgraphBuilder& builder, const NodeView& node) {
  const Axis y(ops::PoolWindow(node).y);
  const Axis x(ops::PoolWindow(node).x);
  const Range<float> range = ops::ClampRange(node.attrs<ops::PoolAttrs>().activation);
  return xnn_define_max_pooling_2d(builder.subgraph(), y.before, x.after, y.after, x.before, y.filter, x.filter,
                                   y.stride, x.stride, 1, 1, range.min, range.max, builder.Value(node.input()),
                                   builder.Value(node.output()), 0);
}

xnn_status DefineBilinear(SubgraphBuilder& builder, const NodeView& node) {
  const auto& attrs = node.attrs<ops::ResizeAttrs>();
  const uint32_t flags = attrs.align_corners        ? XNN_FLAG_ALIGN_CORNERS
                         : attrs.half_pixel_centers ? 0
                                                    : XNN_FLAG_TENSORFLOW_LEGACY_MODE;
  const Shape& output = node.output().shape;
  return xnn_define_static_resize_bilinear_2d(builder.subgraph(), output[1], output[2], builder.Value(node.input()),
                                              builder.Value(node.output()), flags);
}

Rule WindowFits(ops::Window2d (*window_of)(const NodeView&)) {
  constexpr int64_t kLongest = 1 << 15;  // Keeps XNNPACK's 32-bit products exact.
  return {"window.max", fmt::format("the dilated filter must span at most {}", kLongest), "use a smaller filter",
          [=](const NodeView& node) -> Violation {
            const ops::Window2d window = window_of(node);
            if (std::max(window.y.span(), window.x.span()) <= kLongest) return {};
            return fmt::format("spans {}x{}", window.y.span(), window.x.span());
          }};
}

Rule IntegerWeights() {
  return {"weights.quantization", "int8 weights must have the zero point 0, and uint8 weights one scale",
          "quantize the model with a current converter", [](const NodeView& node) -> Violation {
            const Quantization& weights = node.input(1).quantization;
            if (node.precision() == Precision::kInt8 && weights.zero_point() != 0)
              return fmt::format("the zero point is {}", weights.zero_point());
            if (node.precision() == Precision::kUInt8 && weights.per_axis()) return "there is a scale for each channel";
            return {};
          }};
}

std::vector<double> SumScales(const NodeView& node) {
  const double input_to_output = double{node.input().quantization.scale()} / node.output().quantization.scale();
  std::vector<double> ratios;
  for (const float scale : node.input(1).quantization.scales) ratios.push_back(scale * input_to_output);
  return ratios;
}

Rule PoolsSeveral() {
  return {"pool.size", "the filter must cover more than one pixel", "use a strided slice",
          [](const NodeView& node) -> Violation {
            const ops::Size2d filter = node.attrs<ops::PoolAttrs>().filter;
            return filter.height * filter.width > 1 ? Violation() : "is 1x1";
          }};
}

Rule PoolSkipsNothing() {
  return {"pool.stride", "the stride must not exceed the filter", "pool first, and then take a strided slice",
          [](const NodeView& node) -> Violation {
            const auto& attrs = node.attrs<ops::PoolAttrs>();
            if (attrs.stride.height <= attrs.filter.height && attrs.stride.width <= attrs.filter.width) return {};
            return fmt::format("is {}x{}", attrs.stride.height, attrs.stride.width);
          }};
}

Rule OneResizeMode() {
  return {"resize.mode", "align_corners and half_pixel_centers must not be combined", "choose one of them",
          [](const NodeView& node) -> Violation {
            const auto& attrs = node.attrs<ops::ResizeAttrs>();
            return attrs.align_corners && attrs.half_pixel_centers ? Violation("both are set") : Violation();
          }};
}

}  // namespace

std::vector<OperatorRow> LayerRows() {
  const auto weighted = [](std::vector<Rule> own_rules) {
    own_rules.insert(own_rules.begin(), {rules::ConstantWeights(), IntegerWeights(),
                                         ScaleRatio("the scale of the sums over the output's", -32, 8, SumScales)});
    return OperatorSupport{kFloatOr8Bit | PrecisionSet{Precision::kDynamicRange}, std::move(own_rules)};
  };
  return {
      {"CONV_2D", weighted({WindowFits(ops::ConvWindow)}), DefineConv},
      {"DEPTHWISE_CONV_2D", weighted({WindowFits(ops::DepthwiseWindow)}), DefineDepthwise},
      {"FULLY_CONNECTED", weighted({}), DefineFullyConnected},
      {"AVERAGE_POOL_2D", {kFloat, {WindowFits(ops::PoolWindow), PoolsSeveral()}}, DefineAveragePool},
      {"MAX_POOL_2D",
       {kFloatOr8Bit, {WindowFits(ops::PoolWindow), PoolsSeveral(), PoolSkipsNothing(), rules::SameQuantization()}},
       DefineMaxPool},
      {"RESIZE_BILINEAR", {kFloatOr8Bit, {OneResizeMode(), rules::SameQuantization()}}, DefineBilinear},
  };
}

}  // namespace allot::xnnpack
