#include "core/ops/gather.h"

#include <algorithm>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Status CheckTypes(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  return CheckType(node.input(1), "the indices", {DataType::kInt32, DataType::kInt64, DataType::kInt16});
}

Result<Shapes> InferGather(const NodeView& node) {
  ALLOT_TRY(CheckTypes(node));
  const Shape& data = node.input(0).shape;
  const Shape& indices = node.input(1).shape;
  ALLOT_TRY(ResolveAxis(node.attrs<GatherAttrs>().axis, node.input(0).rank()));
  const auto [axis, batch_dims] = GatherAxes(node);
  ALLOT_VALIDATE(batch_dims >= 0 && batch_dims <= std::min(axis, node.input(1).rank()) &&
                     std::equal(data.begin(), data.begin() + batch_dims, indices.begin()),
                 "data {} and indices {} do not share {} batch dimensions before axis {}", ToString(data),
                 ToString(indices), batch_dims, axis);
  Shape shape(data.begin(), data.begin() + axis);
  shape.insert(shape.end(), indices.begin() + batch_dims, indices.end());
  shape.insert(shape.end(), data.begin() + axis + 1, data.end());
  return Shapes{shape};
}

Result<Shapes> InferGatherNd(const NodeView& node) {
  ALLOT_TRY(CheckTypes(node));
  ALLOT_TRY(CheckMinRank(node.input(1), "the indices", 1));
  const Shape& data = node.input(0).shape;
  Shape shape = node.input(1).shape;
  const int64_t depth = shape.back();
  ALLOT_VALIDATE(depth <= std::ssize(data), "the indices have {} coordinates, but the data's shape is {}", depth,
                 ToString(data));
  shape.pop_back();
  shape.insert(shape.end(), data.begin() + depth, data.end());
  return Shapes{shape};
}

// Only what is picked is touched.
double OutputElements(const NodeView& node) { return static_cast<double>(node.output().element_count()); }

}  // namespace

OpDef Gather() { return {.name = "GATHER", .inputs = {2}, .infer = InferGather, .operations = OutputElements}; }

GatherAttrs GatherAxes(const NodeView& node) {
  const auto& attrs = node.attrs<GatherAttrs>();
  return {WrapAxis(attrs.axis, node.input(0).rank()), WrapAxis(attrs.batch_dims, node.input(1).rank())};
}

OpDef GatherNd() { return {.name = "GATHER_ND", .inputs = {2}, .infer = InferGatherNd, .operations = OutputElements}; }

}  // namespace allot::ops
