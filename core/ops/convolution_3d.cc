#include "core/ops/convolution_3d.h"

#include "core/ops/checks.h"
#include "core/ops/weighted.h"

namespace allot::ops {
namespace {

bool IsTransposed(const NodeView& node) { return LayerInputs::Of(node).data != 0; }

Result<Window3d> CheckedWindow(const NodeView& node) {
  const auto& attrs = node.attrs<Conv3dAttrs>();
  const LayerInputs inputs = LayerInputs::Of(node);
  const Tensor& filter = node.input(1);
  ALLOT_VALIDATE(std::ranges::min(attrs.stride) > 0 && std::ranges::min(attrs.dilation) > 0,
                 "every stride and dilation must be at least 1");
  ALLOT_TRY(CheckClamps(attrs.activation));
  ALLOT_TRY(CheckOneType(node, {inputs.data, 1, inputs.bias}));
  ALLOT_TRY(CheckRank(DataOf(node), "the input", 5));
  ALLOT_TRY(CheckRank(filter, "the filter", 5));
  ALLOT_VALIDATE(filter.element_count() > 0, "the filter {} is empty", ToString(filter.shape));

  const Window3d window = Conv3dWindow(node);
  ALLOT_VALIDATE(window.input_channels == DataOf(node).shape[4], "the input has {} channels, but the filter takes {}",
                 DataOf(node).shape[4], window.input_channels);
  if (const Tensor* bias = BiasOf(node)) {
    ALLOT_VALIDATE(bias->element_count() == window.output_channels, "the bias has {} values for {} output channels",
                   bias->element_count(), window.output_channels);
  }
  return window;
}

Result<Shapes> InferForward(const NodeView& node) {
  ALLOT_ASSIGN(const Window3d window, CheckedWindow(node));
  for (const WindowAxis& axis : window.axes) ALLOT_TRY(CheckFits(axis));
  return Shapes{window.output_shape()};
}

Result<Shapes> InferTransposed(const NodeView& node) {
  ALLOT_ASSIGN(const Shape shape, ReadIntegers(node.input(0), "the output's shape", 5));
  ALLOT_ASSIGN(const Window3d window, CheckedWindow(node));
  const auto convolves_back = [padding = node.attrs<Conv3dAttrs>().padding](const WindowAxis& axis) {
    return WindowAxis::Slide(padding, axis.output, axis.filter, axis.stride, axis.dilation).output == axis.input;
  };
  ALLOT_VALIDATE(shape == window.output_shape() && std::ranges::all_of(window.axes, convolves_back),
                 "an output of shape {} does not convolve back to the input's {}", ToString(shape),
                 ToString(DataOf(node).shape));
  return Shapes{shape};
}

double Macs(const NodeView& node) {
  const Shape& convolved = IsTransposed(node) ? DataOf(node).shape : node.output().shape;
  return static_cast<double>(ElementCount(convolved, 0, 4) * node.input(1).element_count());
}

}  // namespace

OpDef Conv3d() { return {.name = "CONV_3D", .inputs = {2, 3}, .infer = InferForward, .operations = Macs}; }

OpDef Conv3dTranspose() {
  return {.name = "CONV_3D_TRANSPOSE",
          .inputs = {3, 4},
          .steering = {0},
          .infer = InferTransposed,
          .precision = ByOutput,
          .operations = Macs};
}

Window3d Conv3dWindow(const NodeView& node) {
  const auto& attrs = node.attrs<Conv3dAttrs>();
  const Shape& input = DataOf(node).shape;
  const Shape& filter = node.input(1).shape;
  const bool transposed = IsTransposed(node);
  Window3d window = {transposed, input[0], {}, filter[transposed ? 4 : 3], filter[transposed ? 3 : 4]};
  for (size_t i = 0; i < window.axes.size(); ++i) {
    window.axes[i] =
        transposed ? WindowAxis::Spread(attrs.padding, input[i + 1], node.input(0).Integers()[i + 1], filter[i],
                                        attrs.stride[i], attrs.dilation[i])
                   : WindowAxis::Slide(attrs.padding, input[i + 1], filter[i], attrs.stride[i], attrs.dilation[i]);
  }
  return window;
}

}  // namespace allot::ops
