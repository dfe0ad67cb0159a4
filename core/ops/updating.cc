#include "core/ops/updating.h"

#include <algorithm>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Result<Shapes> InferSetDiag(const NodeView& node) {
  ALLOT_TRY(CheckOneTypeThroughout(node));
  ALLOT_TRY(CheckMinRank(node.input(), "the input", 2));
  const Shape& shape = node.input().shape;
  Shape diagonals(shape.begin(), shape.end() - 1);
  diagonals.back() = std::min(diagonals.back(), shape.back());
  ALLOT_TRY(CheckShapeIs(node.input(1), "the diagonals", diagonals));
  return Shapes{shape};
}

Result<Shapes> InferDiag(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  ALLOT_TRY(CheckMinRank(node.input(), "the input", 1));
  Shape shape = node.input().shape;
  shape.push_back(node.input().shape.back());
  return Shapes{shape};
}

Result<Shapes> InferUpdateSlice(const NodeView& node) {
  const Shape& data = node.input(0).shape;
  const Shape& update = node.input(1).shape;
  ALLOT_TRY(CheckOneType(node, {0, 1}));
  ALLOT_TRY(CheckType(node.input(2), "the start", {DataType::kInt32, DataType::kInt64, DataType::kInt16}));
  ALLOT_TRY(CheckShapeIs(node.input(2), "the start", {std::ssize(data)}));
  ALLOT_VALIDATE(std::ranges::equal(update, data, std::less_equal()), "the update {} does not fit into {}",
                 ToString(update), ToString(data));
  return Shapes{data};
}

Result<Shapes> InferReverseSequence(const NodeView& node) {
  const auto& attrs = node.attrs<ReverseSequenceAttrs>();
  ALLOT_ASSIGN(const int sequence_axis, ResolveAxis(attrs.sequence_axis, node.input().rank()));
  ALLOT_ASSIGN(const int batch_axis, ResolveAxis(attrs.batch_axis, node.input().rank()));
  ALLOT_VALIDATE(sequence_axis != batch_axis, "axis {} cannot be both the sequence and the batch", batch_axis);
  ALLOT_TRY(CheckIndexType(node.input(1), "the lengths"));
  ALLOT_TRY(CheckShapeIs(node.input(1), "the lengths", {node.input().shape[batch_axis]}));
  return InferLikeInput(node);
}

}  // namespace

OpDef MatrixSetDiag() { return {.name = "MATRIX_SET_DIAG", .inputs = {2}, .infer = InferSetDiag}; }

OpDef MatrixDiag() { return {.name = "MATRIX_DIAG", .infer = InferDiag}; }

OpDef DynamicUpdateSlice() { return {.name = "DYNAMIC_UPDATE_SLICE", .inputs = {3}, .infer = InferUpdateSlice}; }

OpDef ReverseSequence() { return {.name = "REVERSE_SEQUENCE", .inputs = {2}, .infer = InferReverseSequence}; }

}  // namespace allot::ops
