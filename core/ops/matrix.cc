#include "core/ops/matrix.h"

#include "core/ops/checks.h"
#include "core/ops/weighted.h"

namespace allot::ops {
namespace {

Result<Shapes> InferFullyConnected(const NodeView& node) {
  const auto& attrs = node.attrs<FullyConnectedAttrs>();
  const Tensor& input = node.input(0);
  ALLOT_TRY(CheckClamps(attrs.activation));
  ALLOT_TRY(CheckRank(node.input(1), "the weights", 2));
  ALLOT_TRY(CheckWeighted(node, 0));
  const int64_t units = node.input(1).shape[0];
  const int64_t depth = node.input(1).shape[1];
  const bool fits = attrs.keep_dims ? input.rank() > 0 && input.shape.back() == depth : true;
  ALLOT_VALIDATE(depth > 0 && fits && input.element_count() % depth == 0,
                 "the weights take rows of {} values, but the input's shape is {}", depth, ToString(input.shape));
  Shape output = attrs.keep_dims ? input.shape : Shape{input.element_count() / depth, 0};
  output.back() = units;
  return Shapes{output};
}

}  // namespace

OpDef FullyConnected() {
  return {
      .name = "FULLY_CONNECTED",
      .inputs = {2, 3},
      .infer = InferFullyConnected,
      .weights = 1,
      .operations =
          [](const NodeView& node) {
            return static_cast<double>(node.output().element_count() * node.input(1).shape[1]);
          },
  };
}

}  // namespace allot::ops
