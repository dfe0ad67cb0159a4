#include "core/ops/transposed_convolution.h"

#include "core/ops/checks.h"
#include "core/ops/weighted.h"

namespace allot::ops {
namespace {

// MediaPipe crops what a forward convolution of the *input* would pad, so the output is not always stride * input.
WindowAxis SpreadAsMediaPipe(Padding padding, int64_t input, int64_t filter, int64_t stride) {
  const int64_t cropped = padding == Padding::kSame ? std::max<int64_t>(0, filter - (input - 1) % stride - 1) : 0;
  return {input, filter, stride, 1, stride * (input - 1) + filter - cropped, cropped / 2, cropped - cropped / 2};
}

Status CheckOperands(const NodeView& node) {
  const auto& attrs = node.attrs<ConvAttrs>();
  const Tensor& input = DataOf(node);
  const Tensor& filter = node.input(1);
  ALLOT_TRY(CheckPositive(attrs.stride, "the stride"));
  ALLOT_TRY(CheckClamps(attrs.activation));
  ALLOT_TRY(CheckRank(input, "the input", 4));
  ALLOT_TRY(CheckRank(filter, "the filter", 4));
  ALLOT_VALIDATE(filter.element_count() > 0, "the filter {} is empty", ToString(filter.shape));
  ALLOT_VALIDATE(input.shape[3] == filter.shape[3], "the input has {} channels, but the filter takes {}",
                 input.shape[3], filter.shape[3]);
  return CheckWeighted(node, 0);
}

Result<Shapes> InferFromShape(const NodeView& node) {
  ALLOT_TRY(CheckOperands(node));
  ALLOT_ASSIGN(const Shape shape, ReadIntegers(node.input(0), "the output's shape", 4));
  const Window2d window = TransposedWindow(node);
  ALLOT_VALIDATE(shape == window.output_shape(), "the output's shape is {}, but the batch is {} and the channels {}",
                 ToString(shape), window.batch, window.output_channels);
  return Shapes{shape};
}

Result<Shapes> InferAsMediaPipe(const NodeView& node) {
  ALLOT_TRY(CheckOperands(node));
  return Shapes{TransposedWindow(node).output_shape()};
}

// Every input pixel uses each weight once.
double Macs(const NodeView& node) {
  return static_cast<double>(ElementCount(DataOf(node).shape, 0, 3) * node.input(1).element_count());
}

}  // namespace

OpDef TransposeConv() {
  return {.name = "TRANSPOSE_CONV",
          .inputs = {3, 4},
          .steering = {0},
          .infer = InferFromShape,
          .precision = ByOutput,
          .weights = 1,
          .operations = Macs};
}

OpDef TransposeConvWithBias() {
  return {.name = "Convolution2DTransposeBias",
          .inputs = {3},
          .infer = InferAsMediaPipe,
          .weights = 1,
          .operations = Macs,
          .custom = true};
}

Window2d TransposedWindow(const NodeView& node) {
  const auto& attrs = node.attrs<ConvAttrs>();
  const Shape& input = DataOf(node).shape;
  const Shape& filter = node.input(1).shape;
  const auto spread = [&](int axis, int64_t stride) {
    if (node.def().custom) return SpreadAsMediaPipe(attrs.padding, input[axis], filter[axis], stride);
    return WindowAxis::Spread(attrs.padding, input[axis], node.input(0).Integers()[axis], filter[axis], stride);
  };
  return {input[0], spread(1, attrs.stride.height), spread(2, attrs.stride.width), input[3], filter[0]};
}

}  // namespace allot::ops
