#include "core/ops/conversion.h"

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

using enum DataType;

Result<Shapes> InferQuantize(const NodeView& node) {
  ALLOT_TRY(CheckType(node.input(), "the input", {kFloat32, kInt8, kUInt8, kInt16}));
  ALLOT_TRY(CheckType(node.output(), "the output", {kInt8, kUInt8, kInt16}));
  if (node.input().type != kFloat32) {
    ALLOT_TRY(CheckPerTensor(node.input(), "a quantized input"));
    ALLOT_TRY(CheckPerTensor(node.output(), "the output of a requantization"));
  }
  return Shapes{node.input().shape};
}

Result<Shapes> InferDequantize(const NodeView& node) {
  ALLOT_TRY(CheckType(node.input(), "the input", {kFloat16, kInt8, kUInt8, kInt16}));
  ALLOT_TRY(CheckType(node.output(), "the output", {kFloat32}));
  return Shapes{node.input().shape};
}

// fp16 weights stay as they are stored until a delegate asks for them.
Result<std::optional<Constant>> FoldHalves(const NodeView& node) {
  std::optional<Constant> weights = node.input().type == kFloat16 ? node.input().constant : std::nullopt;
  if (weights) weights->encoding = Constant::Encoding::kFloat16;
  return weights;
}

Result<Shapes> InferCast(const NodeView& node) {
  ALLOT_VALIDATE(ElementSize(node.output().type) > 0, "nothing can be cast to {}", Name(node.output().type));
  return Shapes{node.input().shape};
}

}  // namespace

OpDef Quantize() { return {.name = "QUANTIZE", .infer = InferQuantize, .precision = ByOutput}; }

OpDef Dequantize() { return {.name = "DEQUANTIZE", .infer = InferDequantize, .fold = FoldHalves}; }

OpDef Cast() { return {.name = "CAST", .infer = InferCast}; }

}  // namespace allot::ops
