#include "delegates/npu/measures.h"

#include <algorithm>

#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/resize.h"
#include "core/ops/slicing.h"
#include "delegates/npu/node_facts.h"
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

double Ratio(int64_t numerator, int64_t denominator) {
  return static_cast<double>(numerator) / static_cast<double>(denominator);
}

Shape InputShape(const NodeView& node) { return node.has_input(0) ? node.input().shape : Shape(); }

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

Values OnnxOverlap(const NodeView& node) {
  const auto window = node.node().onnx_type.empty() ? std::nullopt : WindowOf(node);
  return window ? ValuesOf(window->y.span() - window->y.stride, window->x.span() - window->x.stride) : Values();
}

Values KernelHeight(const NodeView& node) {
  const auto window = WindowOf(node);
  return window ? ValuesOf(window->y.filter) : Values();
}

Values KernelArea(const NodeView& node) {
  const auto window = WindowOf(node);
  return window ? ValuesOf(window->y.filter * window->x.filter) : Values();
}

Values DilationRatio(const NodeView& node) {
  const auto window = WindowOf(node);
  return window ? ValuesOf(Ratio(window->y.dilation, window->x.dilation)) : Values();
}

Values DepthMultiplier(const NodeView& node) {
  if (node.type() != "DEPTHWISE_CONV_2D") return {};
  return ValuesOf(node.output().shape[3] / node.input().shape[3]);
}

Values Rank(const NodeView& node) {
  int rank = 0;
  for (const Tensor* tensor : DataTensors(node)) rank = std::max(rank, tensor->rank());
  return ValuesOf(rank);
}

// What lies outside the last three axes, in the node's computed tensors.
Values Batch(const NodeView& node) {
  Values batches;
  for (const Tensor* tensor : DataTensors(node)) {
    if (!tensor->constant && tensor->rank() > 3)
      batches.push_back(static_cast<double>(ElementCount(tensor->shape, 0, tensor->rank() - 3)));
  }
  return batches;
}

Values InputElements(const NodeView& node) {
  return node.has_input(0) ? Values{static_cast<double>(node.input().element_count())} : Values();
}

Values InputDimensions(const NodeView& node) {
  const Shape shape = InputShape(node);
  return {shape.begin(), shape.end()};
}

// Height, width and channels; a tensor of lower rank has 1 for those that it lacks.
Values LeastDimension(const NodeView& node) {
  const Shape shape = InputShape(node);
  return ValuesOf(shape.size() < 3 ? 1 : *std::min_element(shape.end() - 3, shape.end()));
}

Values OutputChannels(const NodeView& node) {
  return node.output_count() > 0 && node.output().rank() > 0 ? ValuesOf(node.output().shape.back()) : Values();
}

Values OutputRows(const NodeView& node) {
  if (node.output_count() == 0 || node.output().rank() == 0) return {};
  return ValuesOf(ElementCount(node.output().shape, 0, node.output().rank() - 1));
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
  const Values extent = InputExtent(node);
  if (extent.empty()) return {};
  const size_t element = std::min<size_t>(ElementSize(node.input().type), 2);  // float32 is held as fp16.
  return {extent[0] * extent[1] * static_cast<double>(element)};
}

Values ReducedSize(const NodeView& node) {
  Values sizes;
  for (const int axis : ReducedAxesOf(node)) sizes.push_back(static_cast<double>(node.input().shape[axis]));
  return sizes;
}

Values WeightDepth(const NodeView& node) {
  if (AttributesIf<ops::BatchMatMulAttrs>(node)) return ValuesOf(ops::ProductSizeOf(node).depth);
  return node.type() == "FULLY_CONNECTED" ? ValuesOf(node.input(1).shape[1]) : Values();
}

// Aligned corners stretch the gaps between pixels, so 8 to 15 doubles. An axis that is and stays 1 has no factor.
template <bool Inverse>
Values ResizeFactor(const NodeView& node) {
  Values factors;
  const auto* attrs = AttributesIf<ops::ResizeAttrs>(node);
  for (int axis = 1; attrs && axis <= 2; ++axis) {
    const int64_t from = node.input().shape[axis];
    const int64_t to = node.output().shape[axis];
    if (from == 1 && to == 1) continue;
    const int64_t ends = attrs->align_corners && from > 1 && to > 1 ? 1 : 0;
    factors.push_back(Inverse ? Ratio(from - ends, to - ends) : Ratio(to - ends, from - ends));
  }
  return factors;
}

Values ResizeRatio(const NodeView& node) {
  const Values factors = ResizeFactor<false>(node);
  return factors.size() == 2 ? Values{factors[0] / factors[1]} : Values();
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

}  // namespace

std::span<const Measure> Measures() {
  using ops::WindowAxis;
  static constexpr Measure kMeasures[] = {
      {"batch", "batch size", Batch},
      {"beta", "beta", Beta},
      {"broadcast_size", "a broadcast dimension", BroadcastSize},
      {"depth_multiplier", "depth multiplier", DepthMultiplier},
      {"dilation", "dilation", OfWindow<&WindowAxis::dilation>},
      {"dilation_ratio", "vertical over horizontal dilation", DilationRatio},
      {"exponent", "exponent", Exponent},
      {"indices_rank", "rank of the indices", SecondInputRank},
      {"input_channels", "channel count", InputSize<1>},
      {"input_dimensions", "each dimension of the input", InputDimensions},
      {"input_elements", "the number of elements", InputElements},
      {"input_extent", "input height and width", InputExtent},
      {"input_width", "input width", InputSize<2>},
      {"kernel", "kernel size", OfWindow<&WindowAxis::filter>},
      {"kernel_area", "kernel area", KernelArea},
      {"kernel_height", "kernel height", KernelHeight},
      {"least_dimension", "the least of height, width and channels", LeastDimension},
      {"onnx_overlap", "the overlap of the windows in an ONNX file", OnnxOverlap},
      {"output_channels", "output channel count", OutputChannels},
      {"output_extent", "output height and width", OutputExtent},
      {"output_rows", "the number of output rows", OutputRows},
      {"padding", "padding", Padding},
      {"plane_bytes", "bytes in one channel", PlaneBytes},
      {"rank", "rank", Rank},
      {"reduced_size", "a reduced dimension", ReducedSize},
      {"resize_divisor", "divisor", ResizeFactor<true>},
      {"resize_factor", "factor", ResizeFactor<false>},
      {"resize_ratio", "vertical over horizontal factor", ResizeRatio},
      {"slice_step", "step", SliceStep},
      {"stride", "stride", OfWindow<&WindowAxis::stride>},
      {"weight_depth", "row length of the weights", WeightDepth},
  };
  return kMeasures;
}

}  // namespace allot::npu
