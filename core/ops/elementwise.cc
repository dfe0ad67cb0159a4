#include "core/ops/elementwise.h"

#include <algorithm>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

constexpr std::string_view kSelect = "SELECT";

Result<Shapes> InferBinary(const NodeView& node) {
  ALLOT_TRY(CheckClamps(FusedActivation(node)));
  ALLOT_TRY(CheckOneType(node, {0, 1}));
  ALLOT_ASSIGN(const Shape shape, BroadcastShapes(node.input(0).shape, node.input(1).shape));
  return Shapes{shape};
}

Result<Shapes> InferAddN(const NodeView& node) {
  ALLOT_TRY(CheckOneTypeThroughout(node));
  for (int i = 1; i < node.input_count(); ++i) ALLOT_TRY(CheckShapeIs(node.input(i), "each term", node.input().shape));
  return Shapes{node.input().shape};
}

Result<Shapes> InferBucketize(const NodeView& node) {
  const auto descends = [](float a, float b) { return !(a <= b); };
  const std::vector<float>& boundaries = node.attrs<BucketizeAttrs>().boundaries;
  ALLOT_VALIDATE(std::ranges::adjacent_find(boundaries, descends) == boundaries.end(), "the boundaries must ascend");
  ALLOT_TRY(CheckType(node.output(), "the output", {DataType::kInt32}));
  return Shapes{node.input().shape};
}

Result<Shapes> InferComparison(const NodeView& node) {
  ALLOT_TRY(CheckType(node.input(1), "input 1", {node.input(0).type}));
  ALLOT_TRY(CheckType(node.output(), "the output", {DataType::kBool}));
  ALLOT_ASSIGN(const Shape shape, BroadcastShapes(node.input(0).shape, node.input(1).shape));
  return Shapes{shape};
}

Result<Shapes> InferSelect(const NodeView& node) {
  ALLOT_TRY(CheckType(node.input(0), "the condition", {DataType::kBool}));
  ALLOT_TRY(CheckOneType(node, {1, 2}));
  ALLOT_ASSIGN(const Shape values, BroadcastShapes(node.input(1).shape, node.input(2).shape));
  ALLOT_ASSIGN(const Shape shape, BroadcastShapes(ConditionShape(node), values));
  return Shapes{shape};
}

OpDef Selection(std::string_view name) {
  return {.name = std::string(name), .inputs = {3}, .infer = InferSelect, .precision = ByInput<1>};
}

}  // namespace

OpDef Unary(std::string name) { return {.name = std::move(name), .infer = InferLikeInput}; }

OpDef Binary(std::string name) { return {.name = std::move(name), .inputs = {2}, .infer = InferBinary}; }

Activation FusedActivation(const NodeView& node) {
  const auto* attrs = std::any_cast<ArithmeticAttrs>(&node.node().attributes);
  return attrs ? attrs->activation : Activation::kNone;
}

OpDef AddN() { return {.name = "ADD_N", .inputs = {1, Arity::kAny}, .infer = InferAddN}; }

OpDef Bucketize() { return {.name = "BUCKETIZE", .infer = InferBucketize}; }

OpDef Comparison(std::string name) { return {.name = std::move(name), .inputs = {2}, .infer = InferComparison}; }

OpDef Select() { return Selection(kSelect); }

OpDef SelectV2() { return Selection("SELECT_V2"); }

Shape ConditionShape(const NodeView& node) {
  Shape shape = node.input(0).shape;
  if (node.type() == kSelect && shape.size() == 1) shape.resize(std::max(node.input(1).rank(), 1), 1);
  return shape;
}

}  // namespace allot::ops
