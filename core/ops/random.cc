#include "core/ops/random.h"

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

using enum DataType;

Result<Shapes> InferRandomValues(const NodeView& node) {
  ALLOT_TRY(CheckRank(node.input(), "the shape", 1));
  ALLOT_ASSIGN(const Shape shape, ReadIntegers(node.input(), "the shape"));
  return Shapes{shape};
}

Result<Shapes> InferMultinomial(const NodeView& node) {
  ALLOT_TRY(CheckRank(node.input(0), "the logits", 2));
  ALLOT_VALIDATE(node.input(0).shape[1] > 0, "there are no classes to draw from");
  ALLOT_TRY(CheckIndexType(node.output(), "the output"));
  ALLOT_ASSIGN(const int64_t draws, ReadInteger(node.input(1), "the number of draws"));
  return Shapes{{node.input(0).shape[0], draws}};
}

Result<Shapes> InferRandomBits(const NodeView& node) {
  const auto& attrs = node.attrs<RandomBitsAttrs>();
  const Tensor& state = node.input();
  ALLOT_TRY(CheckType(state, "the state", {kUInt64}));
  ALLOT_TRY(CheckType(node.output(0), "the next state", {kUInt64}));
  ALLOT_TRY(CheckType(node.output(1), "the bits", {kInt32, kInt64, kUInt32, kUInt64}));
  const bool wide = attrs.algorithm == RandomBitsAttrs::Algorithm::kPhilox && state.shape == Shape{3};
  if (!wide) ALLOT_TRY(CheckShapeIs(state, "the state", {2}));
  return Shapes{state.shape, attrs.shape};
}

}  // namespace

OpDef RandomValues(std::string name) {
  return {
      .name = std::move(name), .steering = {0}, .infer = InferRandomValues, .precision = ByOutput, .stateful = true};
}

OpDef Multinomial() {
  return {.name = "MULTINOMIAL", .inputs = {2}, .steering = {1}, .infer = InferMultinomial, .stateful = true};
}

OpDef RandomBits() { return {.name = "STABLEHLO_RNG_BIT_GENERATOR", .outputs = {2}, .infer = InferRandomBits}; }

}  // namespace allot::ops
