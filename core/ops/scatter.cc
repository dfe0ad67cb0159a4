#include "core/ops/scatter.h"

#include <algorithm>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Result<Shapes> InferScatterNd(const NodeView& node) {
  ALLOT_TRY(CheckIndexType(node.input(0), "the indices"));
  ALLOT_TRY(CheckMinRank(node.input(0), "the indices", 1));
  ALLOT_TRY(CheckOneType(node, {1}));
  ALLOT_ASSIGN(const Shape shape, ReadIntegers(node.input(2), "the shape"));
  Shape updates = node.input(0).shape;
  const int64_t depth = updates.back();
  ALLOT_VALIDATE(depth <= std::ssize(shape), "the indices have {} coordinates, but the output's shape is {}", depth,
                 ToString(shape));
  updates.pop_back();
  updates.insert(updates.end(), shape.begin() + depth, shape.end());
  ALLOT_TRY(CheckShapeIs(node.input(1), "the updates", updates));
  return Shapes{shape};
}

Result<Shapes> InferSparseToDense(const NodeView& node) {
  const Tensor& indices = node.input(0);
  ALLOT_TRY(CheckIndexType(indices, "the indices"));
  ALLOT_TRY(CheckOneType(node, {2, 3}));
  ALLOT_TRY(CheckScalar(node.input(3), "the default value"));
  ALLOT_VALIDATE(indices.rank() <= 2, "the indices must have rank 2 or less, but their shape is {}",
                 ToString(indices.shape));
  if (node.input(2).rank() > 0) {
    ALLOT_TRY(CheckShapeIs(node.input(2), "the values", {indices.rank() == 0 ? 1 : indices.shape[0]}));
  }
  ALLOT_ASSIGN(const Shape shape, ReadIntegers(node.input(1), "the shape", indices.rank() == 2 ? indices.shape[1] : 1));
  return Shapes{shape};
}

Result<Shapes> InferSegments(const NodeView& node, int64_t count) {
  const Shape& data = node.input(0).shape;
  const Shape& segments = node.input(1).shape;
  ALLOT_TRY(CheckOneType(node));
  ALLOT_TRY(CheckIndexType(node.input(1), "the segments"));
  ALLOT_VALIDATE(std::ranges::mismatch(segments, data).in1 == segments.end(),
                 "the data's shape {} must start with the segments' {}", ToString(data), ToString(segments));
  Shape shape = {count};
  shape.insert(shape.end(), data.begin() + std::ssize(segments), data.end());
  return Shapes{shape};
}

Result<Shapes> InferSorted(const NodeView& node) {
  ALLOT_TRY(CheckRank(node.input(1), "the segments", 1));
  ALLOT_ASSIGN(const auto segments, ReadIntegers(node.input(1), "the segments"));
  if (segments.empty()) return InferSegments(node, 0);
  ALLOT_VALIDATE(segments[0] >= 0 && std::ranges::is_sorted(segments), "the segments must ascend, and not be negative");
  return InferSegments(node, segments.back() + 1);
}

Result<Shapes> InferUnsorted(const NodeView& node) {
  ALLOT_ASSIGN(const int64_t count, ReadInteger(node.input(2), "the number of segments"));
  return InferSegments(node, count);
}

}  // namespace

OpDef ScatterNd() {
  return {.name = "SCATTER_ND", .inputs = {3}, .steering = {2}, .infer = InferScatterNd, .precision = ByOutput};
}

OpDef SparseToDense() {
  return {
      .name = "SPARSE_TO_DENSE", .inputs = {4}, .steering = {1}, .infer = InferSparseToDense, .precision = ByOutput};
}

OpDef SegmentSum() { return {.name = "SEGMENT_SUM", .inputs = {2}, .steering = {1}, .infer = InferSorted}; }

OpDef UnsortedSegments(std::string name) {
  return {.name = std::move(name), .inputs = {3}, .steering = {2}, .infer = InferUnsorted};
}

}  // namespace allot::ops
