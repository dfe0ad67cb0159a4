#include "core/ops/svdf.h"

#include "core/ops/recurrent_checks.h"

namespace allot::ops {
namespace {

Result<Shapes> InferSvdf(const NodeView& node) {
  if (!IsIntegerSvdf(node)) ALLOT_TRY(CheckRealThroughout(node));
  ALLOT_TRY(CheckRank(node.input(0), "the input", 2));
  ALLOT_TRY(CheckRank(node.input(2), "the time weights", 2));
  const int rank = node.attrs<SvdfAttrs>().rank;
  const int64_t batches = node.input(0).shape[0];
  const int64_t filters = node.input(2).shape[0];
  const int64_t memory = node.input(2).shape[1];
  ALLOT_VALIDATE(rank > 0 && filters % rank == 0, "a rank of {} does not divide its {} filters", rank, filters);
  ALLOT_VALIDATE(memory > 0, "its time weights are empty");
  ALLOT_TRY(CheckShapeIs(node.input(1), "the feature weights", {filters, node.input(0).shape[1]}));
  if (node.has_input(3)) ALLOT_TRY(CheckShapeIs(node.input(3), "the bias", {filters / rank}));
  ALLOT_TRY(CheckState(node.input(4), "the state", batches, filters * memory));
  return Shapes{{batches, filters / rank}};
}

double Operations(const NodeView& node) {
  return static_cast<double>(node.input(0).shape[0] * (node.input(1).element_count() + node.input(2).element_count()));
}

}  // namespace

OpDef Svdf() {
  return {.name = "SVDF", .inputs = {5, 5, {3}}, .infer = InferSvdf, .weights = 1, .operations = Operations};
}

bool IsIntegerSvdf(const NodeView& node) {
  using enum DataType;
  return IsAbsentOr(node, 0, kInt8) && IsAbsentOr(node, 1, kInt8) && IsAbsentOr(node, 2, kInt16) &&
         IsAbsentOr(node, 3, kInt32) && IsAbsentOr(node, 4, kInt16) && node.output().type == kInt8 &&
         node.attrs<SvdfAttrs>().activation == Activation::kRelu;
}

}  // namespace allot::ops
