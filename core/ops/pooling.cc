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

}  // namespace allot::ops
