#include "core/ops/reduction.h"

#include <algorithm>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Status CheckAxes(const NodeView& node) {
  ALLOT_ASSIGN(const auto axes, ReadIntegers(node.input(1), "the axes"));
  // A scalar has no axis to reduce, and LiteRT accepts any.
  if (node.input().rank() == 0) return {};
  for (const int64_t axis : axes) ALLOT_TRY(ResolveAxis(axis, node.input().rank()));
  return {};
}

Shape WithoutReducedAxes(const NodeView& node) {
  Shape shape = node.input().shape;
  const std::vector<int> axes = ReducedAxes(node);
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) shape.erase(shape.begin() + *axis);
  return shape;
}

Result<Shapes> InferReduction(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  ALLOT_TRY(CheckAxes(node));
  return Shapes{node.attrs<ReduceAttrs>().keep_dims ? KeptShape(node) : WithoutReducedAxes(node)};
}

Result<Shapes> InferArgExtreme(const NodeView& node) {
  ALLOT_TRY(CheckMinRank(node.input(), "the input", 1));
  ALLOT_TRY(CheckScalar(node.input(1), "the axis"));
  ALLOT_TRY(CheckAxes(node));
  ALLOT_TRY(CheckIndexType(node.output(), "the output"));
  ALLOT_VALIDATE(node.input().shape[ReducedAxes(node)[0]] > 0, "the input {} is empty along the axis",
                 ToString(node.input().shape));
  return Shapes{WithoutReducedAxes(node)};
}

Result<Shapes> InferCumsum(const NodeView& node) {
  ALLOT_ASSIGN(const int64_t axis, ReadInteger(node.input(1), "the axis"));
  ALLOT_TRY(ResolveAxis(axis, node.input().rank()));
  return InferLikeInput(node);
}

}  // namespace

OpDef Reduction(std::string name) {
  return {.name = std::move(name), .inputs = {2}, .steering = {1}, .infer = InferReduction};
}

std::vector<int> ReducedAxes(const NodeView& node) {
  const int rank = node.input().rank();
  const std::vector<int64_t> listed = node.input(1).Integers();
  std::vector<int> axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (std::ranges::any_of(listed, [&](int64_t one) { return WrapAxis(one, rank) == axis; })) axes.push_back(axis);
  }
  return axes;
}

Shape KeptShape(const NodeView& node) {
  Shape shape = node.input().shape;
  for (const int axis : ReducedAxes(node)) shape[axis] = 1;
  return shape;
}

OpDef ArgExtreme(std::string name) {
  return {.name = std::move(name), .inputs = {2}, .steering = {1}, .infer = InferArgExtreme};
}

OpDef Cumsum() { return {.name = "CUMSUM", .inputs = {2}, .steering = {1}, .infer = InferCumsum}; }

}  // namespace allot::ops
