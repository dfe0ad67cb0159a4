#include "delegates/npu/measures.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/padding.h"
#include "core/ops/reduction.h"
#include "core/ops/resize.h"
#include "core/ops/slicing.h"
#include "core/rules.h"
#include "delegates/npu/windows.h"
#include "kernels/portable/conversion.h"

// A profile may attach any rule to any operator, so each function here first makes sure that it applies.
namespace allot::npu {
namespace {

using Values = std::vector<double>;

template <typename... Numbers>
Values ValuesOf(Numbers... numbers) {
  return {static_cast<double>(numbers)...};
}

template <typename Attributes>
const Attributes* AttributesIf(const NodeView& node) {
  return std::any_cast<Attributes>(&node.node().attributes);
}

template <int64_t ops::WindowAxis::* Field>
Values OfWindow(const NodeView& node) {
  const auto window = WindowOf(node);
  return window ? ValuesOf(window->y.*Field, window->x.*Field) : Values();
}

Values Padding(const NodeView& node) {
  const auto window = WindowOf(node);
  return window ? ValuesOf(window->y.pad_before, window->y.pad_after, window->x.pad_before, window->x.pad_after)
                : Values();
}

Values DepthMultiplier(const NodeView& node) {
  if (node.type() != "DEPTHWISE_CONV_2D") return {};
  return ValuesOf(node.output().shape[3] / node.input().shape[3]);
}

Values Rank(const NodeView& node) {
  int rank = 0;
  for (int i = 0; i < node.input_count(); ++i) rank = std::max(rank, node.has_input(i) ? node.input(i).rank() : 0);
  for (int i = 0; i < node.output_count(); ++i) rank = std::max(rank, node.output(i).rank());
  return ValuesOf(rank);
}

// The first input's size along an axis counted from the end, as NHWC names them.
template <int FromEnd>
Values InputSize(const NodeView& node) {
  if (!node.has_input(0) || node.input().rank() < FromEnd) return {};
  return ValuesOf(node.input().shape[node.input().rank() - FromEnd]);
}

Values InputExtent(const NodeView& node) {
  if (!node.has_input(0) || node.input().rank() != 4) return {};
  return ValuesOf(node.input().shape[1], node.input().shape[2]);
}

Values OutputExtent(const NodeView& node) {
  if (node.output_count() == 0 || node.output().rank() != 4) return {};
  return ValuesOf(node.output().shape[1], node.output().shape[2]);
}

Values PlaneBytes(const NodeView& node) {
  if (!node.has_input(0) || node.input().rank() < 2) return {};
  const Tensor& input = node.input();
  const size_t element = std::min<size_t>(ElementSize(input.type), 2);  // float32 is held as fp16.
  return ValuesOf(ElementCount(input.shape, input.rank() - 2, input.rank()) * element);
}

Values WeightDepth(const NodeView& node) {
  if (AttributesIf<ops::BatchMatMulAttrs>(node)) return ValuesOf(ops::ProductSizeOf(node).depth);
  return node.type() == "FULLY_CONNECTED" ? ValuesOf(node.input(1).shape[1]) : Values();
}

Values ResizeFactor(const NodeView& node) {
  if (!AttributesIf<ops::ResizeAttrs>(node)) return {};
  const Values from = InputExtent(node);
  const Values to = OutputExtent(node);
  return {to[0] / from[0], to[1] / from[1]};
}

Values SliceStep(const NodeView& node) {
  Values steps;
  if (!AttributesIf<ops::StridedSliceAttrs>(node)) return steps;
  for (const ops::SliceAxis& axis : ops::SliceAxes(node)) steps.push_back(static_cast<double>(axis.step));
  return steps;
}

Values SecondInputRank(const NodeView& node) { return node.has_input(1) ? ValuesOf(node.input(1).rank()) : Values(); }

Values Exponent(const NodeView& node) {
  if (node.type() != "POW" || !node.input(1).constant || !(kFloat | kConvertibleToFloat).contains(node.precision()))
    return {};
  const Result<Bytes> exponents = kernels::FloatValues(node.input(1));
  return exponents.ok() ? Values(exponents->as<float>().begin(), exponents->as<float>().end()) : Values();
}

Values Beta(const NodeView& node) {
  const auto* attrs = AttributesIf<ops::SoftmaxAttrs>(node);
  return attrs ? ValuesOf(attrs->beta) : Values();
}

// The sizes to which an operand is expanded.
Values BroadcastSize(const NodeView& node) {
  Values sizes;
  for (int i = 0; i < node.input_count() && node.output_count() > 0; ++i) {
    if (!node.has_input(i) || node.def().steering.contains(i)) continue;
    const Shape& from = node.input(i).shape;
    const Shape& to = node.output().shape;
    for (size_t back = 1; back <= to.size(); ++back) {
      if (back > from.size() || from[from.size() - back] == 1)
        sizes.push_back(static_cast<double>(to[to.size() - back]));
    }
  }
  return sizes;
}

Rule SpatialReduction() {
  return {.requirement = "only height and width of an NHWC tensor may be reduced",
          .check = [](const NodeView& node) -> Violation {
            if (!AttributesIf<ops::ReduceAttrs>(node)) return {};
            const std::vector<int> axes = ops::ReducedAxes(node);
            if (node.input().rank() == 4 && axes == std::vector{1, 2}) return {};
            return fmt::format("the axes are {} of {}", ToString(Shape(axes.begin(), axes.end())),
                               ToString(node.input().shape));
          }};
}

Rule ChannelBroadcast() {
  return {
      .requirement = "an operand may be broadcast only from a scalar or from one value for each channel",
      .check = [](const NodeView& node) -> Violation {
        for (int i = 0; i < node.input_count() && node.output_count() > 0; ++i) {
          if (!node.has_input(i)) continue;
          const Tensor& input = node.input(i);
          const int64_t count = input.element_count();
          if (count == 1 || count == node.output().element_count() || (input.rank() > 0 && count == input.shape.back()))
            continue;
          return fmt::format("{} becomes {}", ToString(input.shape), ToString(node.output().shape));
        }
        return {};
      }};
}

Rule Reflects() {
  return {.requirement = "the mode must be REFLECT", .check = [](const NodeView& node) {
            const auto* attrs = AttributesIf<ops::MirrorPadAttrs>(node);
            return attrs && attrs->repeats_edge ? Violation("is SYMMETRIC") : Violation();
          }};
}

}  // namespace

std::span<const Measure> Measures() {
  using ops::WindowAxis;
  static constexpr Measure kMeasures[] = {
      {"beta", "beta", Beta},
      {"broadcast_size", "a broadcast dimension", BroadcastSize},
      {"depth_multiplier", "depth multiplier", DepthMultiplier},
      {"dilation", "dilation", OfWindow<&WindowAxis::dilation>},
      {"exponent", "exponent", Exponent},
      {"indices_rank", "rank of the indices", SecondInputRank},
      {"input_channels", "channel count", InputSize<1>},
      {"input_extent", "input height and width", InputExtent},
      {"input_width", "input width", InputSize<2>},
      {"kernel", "kernel size", OfWindow<&WindowAxis::filter>},
      {"output_extent", "output height and width", OutputExtent},
      {"padding", "padding", Padding},
      {"plane_bytes", "bytes in the last two axes", PlaneBytes},
      {"rank", "rank", Rank},
      {"resize_factor", "factor", ResizeFactor},
      {"slice_step", "step", SliceStep},
      {"stride", "stride", OfWindow<&WindowAxis::stride>},
      {"weight_depth", "row length of the weights", WeightDepth},
  };
  return kMeasures;
}

std::span<const Property> Properties() {
  static constexpr Property kProperties[] = {
      {"channel_broadcast", ChannelBroadcast},
      {"constant_second_input", [] { return rules::ConstantInput(1, "the second input"); }},
      {"constant_weights", rules::ConstantWeights},
      {"no_empty_tensor", rules::NoEmptyTensor},
      {"quantized_input", rules::QuantizedInput},
      {"reflect_mode", Reflects},
      {"same_quantization", rules::SameQuantization},
      {"spatial_reduction", SpatialReduction},
  };
  return kProperties;
}

}  // namespace allot::npu
