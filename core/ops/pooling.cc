#include "core/ops/pooling.h"

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Result<Shapes> InferPool(const NodeView& node) {
  const auto& attrs = node.attrs<PoolAttrs>();
  ALLOT_TRY(CheckPositive(attrs.stride, "the stride"));
  ALLOT_TRY(CheckPositive(attrs.filter, "the filter"));
  ALLOT_TRY(CheckClamps(attrs.activation));
  ALLOT_TRY(CheckRank(node.input(), "the input", 4));
  ALLOT_TRY(CheckOneType(node));
  const Window2d window = PoolWindow(node);
  ALLOT_TRY(CheckFits(window.y));
  ALLOT_TRY(CheckFits(window.x));
  return Shapes{window.output_shape()};
}

Result<Shapes> InferPoolWithArgmax(const NodeView& node) {
  ALLOT_TRY(CheckType(node.input(), "the input", {DataType::kFloat32}));
  ALLOT_ASSIGN(const Shapes pooled, InferPool(node));
  return Shapes{pooled[0], pooled[0]};
}

Result<Shapes> InferUnpool(const NodeView& node) {
  ALLOT_TRY(CheckPositive(node.attrs<PoolAttrs>().stride, "the stride"));
  ALLOT_TRY(CheckPositive(node.attrs<PoolAttrs>().filter, "the filter"));
  ALLOT_TRY(CheckRank(node.input(), "the input", 4));
  ALLOT_TRY(CheckShapeIs(node.input(1), "the indices", node.input().shape));
  ALLOT_TRY(CheckType(node.input(), "the input", {DataType::kFloat32}));
  ALLOT_TRY(CheckOneTypeThroughout(node));
  return Shapes{UnpoolWindow(node).output_shape()};
}

double Taps(const NodeView& node) {
  const Window2d window = PoolWindow(node);
  return static_cast<double>(node.output().element_count()) *
         static_cast<double>(std::min(window.y.filter, window.y.input) * std::min(window.x.filter, window.x.input));
}

}  // namespace

OpDef Pool2d(std::string name) { return {.name = std::move(name), .infer = InferPool, .operations = Taps}; }

Window2d PoolWindow(const NodeView& node) {
  const auto& attrs = node.attrs<PoolAttrs>();
  const Shape& input = node.input().shape;
  return {
      .batch = input[0],
      .y = WindowAxis::Slide(attrs.padding, input[1], attrs.filter.height, attrs.stride.height),
      .x = WindowAxis::Slide(attrs.padding, input[2], attrs.filter.width, attrs.stride.width),
      .input_channels = input[3],
      .output_channels = input[3],
  };
}

OpDef MaxPoolWithArgmax() {
  return {.name = "MaxPoolingWithArgmax2D",
          .outputs = {2},
          .infer = InferPoolWithArgmax,
          .operations = Taps,
          .custom = true};
}

OpDef MaxUnpool() { return {.name = "MaxUnpooling2D", .inputs = {2}, .infer = InferUnpool, .custom = true}; }

Window2d UnpoolWindow(const NodeView& node) {
  const auto& attrs = node.attrs<PoolAttrs>();
  const Shape& input = node.input().shape;
  const auto spread = [](int64_t size, int64_t filter, int64_t stride) {
    const int64_t excess = (size - 1) * (stride - filter);
    const int64_t before = std::max<int64_t>(excess / 2, 0);
    return WindowAxis{size, filter, stride, 1, size * filter, before, excess - before};
  };
  return {input[0], spread(input[1], attrs.filter.height, attrs.stride.height),
          spread(input[2], attrs.filter.width, attrs.stride.width), input[3], input[3]};
}

}  // namespace allot::ops
