#include "core/ops/recurrence.h"

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Result<Shapes> Infer(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node, {kGateSums, kStateWeights, kStateBias, kFirstHidden, kFirstCell, kPeepholes}));
  ALLOT_TRY(CheckRank(node.input(kGateSums), "the input", 3));
  ALLOT_TRY(CheckRank(node.input(kStateWeights), "the recurrent weights", 2));
  const Shape& sums = node.input(kGateSums).shape;
  const int64_t units = node.input(kStateWeights).shape[1];
  const int64_t width = node.attrs<RecurrenceAttrs>().gates() * units;
  const Shape state = {sums[1], units};
  ALLOT_TRY(CheckShapeIs(node.input(kGateSums), "the weighted input", {sums[0], sums[1], width}));
  ALLOT_TRY(CheckShapeIs(node.input(kStateWeights), "the recurrent weights", {width, units}));
  ALLOT_TRY(CheckShapeIs(node.input(kStateBias), "the recurrent bias", {width}));
  for (const int first : {kFirstHidden, kFirstCell})
    ALLOT_TRY(CheckShapeIs(node.input(first), "the first state", state));
  if (node.has_input(kLengths)) {
    ALLOT_TRY(CheckIndexType(node.input(kLengths), "the lengths"));
    ALLOT_TRY(CheckShapeIs(node.input(kLengths), "the lengths", {sums[1]}));
  }
  if (node.has_input(kPeepholes)) ALLOT_TRY(CheckShapeIs(node.input(kPeepholes), "the peepholes", {3 * units}));
  return Shapes{{sums[0], sums[1], units}, state, state};
}

double Operations(const NodeView& node) {
  return static_cast<double>(node.input(kGateSums).element_count()) * static_cast<double>(node.output().shape[2]);
}

}  // namespace

OpDef Recurrence() {
  return {.name = "RECURRENCE", .inputs = {5, 7}, .outputs = {3}, .infer = Infer, .operations = Operations};
}

}  // namespace allot::ops
