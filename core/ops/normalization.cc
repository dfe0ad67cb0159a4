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

}  // namespace

OpDef Softmax() { return {.name = "SOFTMAX", .infer = InferSoftmax}; }

}  // namespace allot::ops
