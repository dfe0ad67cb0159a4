#include "core/ops/normalization.h"

#include <cmath>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Result<Shapes> InferSoftmax(const NodeView& node) {
  const float beta = node.attrs<SoftmaxAttrs>().beta;
  ALLOT_VALIDATE(std::isfinite(beta) && beta >= 0, "beta is {}, but must be a number from 0 up", beta);
  ALLOT_TRY(CheckMinRank(node.input(), "the input", 1));
  const bool widens = kQuantized8.contains(node.precision()) && node.output().type == DataType::kInt16;
  if (!widens) ALLOT_TRY(CheckOneType(node));
  return Shapes{node.input().shape};
}

Result<Shapes> InferRows(const NodeView& node) {
  ALLOT_TRY(CheckMinRank(node.input(), "the input", 1));
  return InferLikeInput(node);
}

Result<Shapes> InferLocalResponse(const NodeView& node) {
  const int64_t radius = node.attrs<LocalResponseAttrs>().radius;
  ALLOT_VALIDATE(radius >= 0, "the radius is {}, but must not be negative", radius);
  return InferRows(node);
}

}  // namespace

OpDef Softmax() { return {.name = "SOFTMAX", .infer = InferSoftmax}; }

OpDef LogSoftmax() { return {.name = "LOG_SOFTMAX", .infer = InferRows}; }

OpDef L2Normalization() { return {.name = "L2_NORMALIZATION", .infer = InferRows}; }

OpDef LocalResponseNormalization() { return {.name = "LOCAL_RESPONSE_NORMALIZATION", .infer = InferLocalResponse}; }

}  // namespace allot::ops
