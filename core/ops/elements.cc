#include "core/ops/elements.h"

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Status CheckIndices(const NodeView& node) {
  const Tensor& data = node.input(0);
  const Tensor& indices = node.input(1);
  ALLOT_TRY(CheckIndexType(indices, "the indices"));
  ALLOT_TRY(CheckRank(indices, "the indices", data.rank()));
  const int along = node.attrs<ElementsAttrs>().axis;
  ALLOT_VALIDATE(along >= 0 && along < data.rank(), "axis {} is out of range for {}", along, ToString(data.shape));
  for (int axis = 0; axis < data.rank(); ++axis) {
    ALLOT_VALIDATE(axis == along || indices.shape[axis] <= data.shape[axis], "the indices {} reach past the data {}",
                   ToString(indices.shape), ToString(data.shape));
  }
  return {};
}

Result<Shapes> InferGather(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  ALLOT_TRY(CheckIndices(node));
  return Shapes{node.input(1).shape};
}

Result<Shapes> InferUpdate(const NodeView& node, const Shape& updates) {
  ALLOT_TRY(CheckOneType(node, {0, 2}));
  ALLOT_TRY(CheckShapeIs(node.input(2), "the updates", updates));
  ALLOT_TRY(CheckCombiner(node.attrs<ElementsAttrs>().combiner, node.input().type));
  return Shapes{node.input().shape};
}

Result<Shapes> InferScatter(const NodeView& node) {
  ALLOT_TRY(CheckIndices(node));
  return InferUpdate(node, node.input(1).shape);
}

Result<Shapes> InferUpdateNd(const NodeView& node) {
  ALLOT_TRY(CheckIndexType(node.input(1), "the indices"));
  ALLOT_TRY(CheckMinRank(node.input(1), "the indices", 1));
  const Shape& data = node.input().shape;
  Shape updates = node.input(1).shape;
  const int64_t depth = updates.back();
  ALLOT_TRY(CheckMinRank(node.input(), "the data", static_cast<int>(depth)));
  updates.pop_back();
  updates.insert(updates.end(), data.begin() + depth, data.end());
  return InferUpdate(node, updates);
}

}  // namespace

OpDef GatherElements() { return {.name = "GATHER_ELEMENTS", .inputs = {2}, .infer = InferGather}; }

OpDef ScatterElements() { return {.name = "SCATTER_ELEMENTS", .inputs = {3}, .infer = InferScatter}; }

OpDef UpdateNd() { return {.name = "UPDATE_ND", .inputs = {3}, .infer = InferUpdateNd}; }

}  // namespace allot::ops
