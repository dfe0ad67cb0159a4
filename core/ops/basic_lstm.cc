#include "core/ops/basic_lstm.h"

#include "core/ops/recurrent_checks.h"

namespace allot::ops {

Result<Shapes> InferBasicLstm(const NodeView& node) {
  ALLOT_VALIDATE(node.input_count() == 5 && node.has_input(1), "a basic LSTM takes 5 inputs");
  ALLOT_TRY(CheckRealThroughout(node));
  ALLOT_TRY(CheckRank(node.input(0), "the input", 2));
  ALLOT_TRY(CheckRank(node.input(1), "the previous output", 2));
  const int64_t batches = node.input(0).shape[0];
  const int64_t units = node.input(1).shape[1];
  const int64_t depth = node.input(0).shape[1] + units;
  ALLOT_TRY(CheckShapeIs(node.input(1), "the previous output", {batches, units}));
  ALLOT_TRY(CheckShapeIs(node.input(2), "the weights", {4 * units, depth}));
  ALLOT_TRY(CheckShapeIs(node.input(3), "the bias", {4 * units}));
  ALLOT_TRY(CheckShapeIs(node.input(4), "the previous cell", {batches, units}));
  return Shapes{{batches, units}, {batches, units}, {batches, depth}, {batches, 4 * units}};
}

}  // namespace allot::ops
