#include "core/ops/conversion.h"

#include <cmath>

#include "core/encodings.h"
#include "core/ops/checks.h"
#include "core/quantization.h"

namespace allot::ops {
namespace {

using enum DataType;

Result<Shapes> InferQuantize(const NodeView& node) {
  ALLOT_TRY(CheckType(node.input(), "the input", {kFloat32, kInt8, kUInt8, kInt16, kInt32}));
  if (!IsCodeType(node.input().type) || node.output().type != kInt32) {
    ALLOT_TRY(CheckType(node.output(), "the output", {kInt8, kUInt8, kInt16}));
  }
  for (const Tensor* tensor : {&node.input(), &node.output()}) {
    const float scale = tensor->quantization.scale();
    ALLOT_VALIDATE(tensor->type != kInt32 || (std::isfinite(scale) && scale > 0),
                   "the scale of the int32 codes is {}, but must be a positive number", scale);
  }
  if (node.input().type != kFloat32) {
    ALLOT_TRY(CheckPerTensor(node.input(), "a quantized input"));
    ALLOT_TRY(CheckPerTensor(node.output(), "the output of a requantization"));
  }
  return Shapes{node.input().shape};
}

Result<Shapes> InferDequantize(const NodeView& node) {
  const bool is_blockwise = node.input().type == kFloat32 && node.input().constant;  // As the graph presents them.
  if (!is_blockwise) ALLOT_TRY(CheckType(node.input(), "the input", {kFloat16, kInt8, kUInt8, kInt16}));
  ALLOT_TRY(CheckType(node.output(), "the output", {kFloat32}));
  return Shapes{node.input().shape};
}

// Weights stay as they are stored until a delegate asks for them.
Result<std::optional<Constant>> FoldDequantize(const NodeView& node) {
  const Tensor& weights = node.input();
  if (!weights.constant || weights.type == kFloat32) return weights.constant;
  if (weights.type == kFloat16) return std::optional(Layered(*weights.constant, Halves()));
  const Quantization quantization = weights.quantization.empty() ? Quantization{{1}, {0}} : weights.quantization;
  const int64_t run = ElementCount(weights.shape, quantization.per_axis() ? quantization.axis + 1 : 0, weights.rank());
  return std::optional(
      Layered(*weights.constant, ScaledCodes{weights.type, run, quantization.scales, quantization.zero_points}));
}

Result<Shapes> InferCast(const NodeView& node) {
  ALLOT_VALIDATE(ElementSize(node.output().type) > 0, "nothing can be cast to {}", Name(node.output().type));
  return Shapes{node.input().shape};
}

Result<Shapes> InferBitcast(const NodeView& node) {
  const auto from = static_cast<int64_t>(ElementSize(node.input().type));
  const auto to = static_cast<int64_t>(ElementSize(node.output().type));
  Shape shape = node.input().shape;
  ALLOT_VALIDATE(from > 0 && to > 0 && (from >= to || (!shape.empty() && shape.back() == to / from)),
                 "{} cannot be read as {}", ToString(node.input()), Name(node.output().type));
  if (from > to) shape.push_back(from / to);
  if (from < to) shape.pop_back();
  return Shapes{shape};
}

Result<Shapes> InferFakeQuant(const NodeView& node) {
  const auto& attrs = node.attrs<FakeQuantAttrs>();
  ALLOT_VALIDATE(attrs.bits >= 2 && attrs.bits <= 16, "it has {} bits, but must have from 2 to 16", attrs.bits);
  ALLOT_VALIDATE(attrs.min < attrs.max && std::isfinite(attrs.max - attrs.min), "[{}, {}] is not a finite range",
                 attrs.min, attrs.max);
  return InferLikeInput(node);
}

}  // namespace

OpDef Quantize() { return {.name = "QUANTIZE", .infer = InferQuantize, .precision = ByOutput}; }

OpDef Dequantize() { return {.name = "DEQUANTIZE", .infer = InferDequantize, .fold = FoldDequantize}; }

OpDef Cast() { return {.name = "CAST", .infer = InferCast}; }

OpDef Bitcast() { return {.name = "BITCAST", .infer = InferBitcast}; }

OpDef FakeQuant() { return {.name = "FAKE_QUANT", .infer = InferFakeQuant}; }

FakeQuantLevels::FakeQuantLevels(const FakeQuantAttrs& attrs) {
  const auto steps = static_cast<float>((1 << attrs.bits) - (attrs.narrow_range ? 2 : 1));
  step = (attrs.max - attrs.min) / steps;
  const float zero = std::round(std::clamp(-attrs.min / step, 0.0F, steps));
  range = {-zero * step, (steps - zero) * step};
}

}  // namespace allot::ops
