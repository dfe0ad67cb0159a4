#include "core/ops/matrix.h"

#include "core/ops/checks.h"
#include "core/ops/weighted.h"

namespace allot::ops {
namespace {

using enum DataType;

// CheckWeighted, with what only products have: int16 weights, and an output of type `wide` from 8-bit codes.
Status CheckProduct(const NodeView& node, int channel_axis, DataType wide) {
  const Tensor& input = node.input(0);
  Tensor weights = node.input(1);
  Tensor output = node.output();
  if (input.type == kInt16 && weights.type == kInt16) {
    ALLOT_VALIDATE(input.quantization.zero_point() == 0 && weights.quantization.zero_point() == 0,
                   "two int16 operands must have the zero point 0");
    weights.type = kInt8;
  }
  if (output.type == wide && (input.type == kInt8 || (input.type == kUInt8 && wide == kInt16)))
    output.type = input.type;
  return CheckWeighted(input, weights, channel_axis, BiasOf(node), output);
}

Status CheckShuffled(const NodeView& node) {
  const Tensor& weights = node.input(1);
  ALLOT_TRY(CheckType(node.input(), "the input to shuffled weights", {kUInt8}));
  ALLOT_TRY(CheckType(node.output(), "the output of shuffled weights", {kInt16}));
  ALLOT_VALIDATE(
      weights.constant && weights.shape[0] % kShuffledTile.units == 0 && weights.shape[1] % kShuffledTile.depth == 0,
      "shuffled weights must be constant and fill tiles of {}x{}, but their shape is {}", kShuffledTile.units,
      kShuffledTile.depth, ToString(weights.shape));
  return {};
}

Result<Shapes> InferFullyConnected(const NodeView& node) {
  const auto& attrs = node.attrs<FullyConnectedAttrs>();
  const Tensor& input = node.input(0);
  ALLOT_TRY(CheckClamps(attrs.activation));
  ALLOT_TRY(CheckRank(node.input(1), "the weights", 2));
  ALLOT_TRY(CheckProduct(node, 0, kInt16));
  if (attrs.shuffled) ALLOT_TRY(CheckShuffled(node));
  const int64_t units = node.input(1).shape[0];
  const int64_t depth = node.input(1).shape[1];
  const bool fits = attrs.keep_dims ? input.rank() > 0 && input.shape.back() == depth : true;
  ALLOT_VALIDATE(depth > 0 && fits && input.element_count() % depth == 0,
                 "the weights take rows of {} values, but the input's shape is {}", depth, ToString(input.shape));
  Shape output = attrs.keep_dims ? input.shape : Shape{input.element_count() / depth, 0};
  output.back() = units;
  return Shapes{output};
}

Result<Shapes> InferBatchMatMul(const NodeView& node) {
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  ALLOT_TRY(CheckMinRank(left, "the left operand", 2));
  ALLOT_TRY(CheckMinRank(right, "the right operand", 2));
  ALLOT_TRY(CheckProduct(node, ColumnAxis(node), kInt32));
  const ProductSize size = ProductSizeOf(node);
  const int64_t right_depth = right.shape.end()[node.attrs<BatchMatMulAttrs>().transpose_right ? -1 : -2];
  ALLOT_VALIDATE(size.depth == right_depth, "rows of {} values in {} cannot be multiplied by columns of {} in {}",
                 size.depth, ToString(left.shape), right_depth, ToString(right.shape));
  ALLOT_ASSIGN(Shape shape, BroadcastShapes(BatchShape(left), BatchShape(right)));
  shape.insert(shape.end(), {size.rows, size.columns});
  return Shapes{shape};
}

}  // namespace

OpDef FullyConnected() {
  return {
      .name = "FULLY_CONNECTED",
      .inputs = {2, 3},
      .infer = InferFullyConnected,
      .precision = ByOutput,
      .weights = 1,
      .operations =
          [](const NodeView& node) {
            return static_cast<double>(node.output().element_count() * node.input(1).shape[1]);
          },
  };
}

OpDef BatchMatMul() {
  return {
      .name = "BATCH_MATMUL",
      .inputs = {2},
      .infer = InferBatchMatMul,
      .precision = ByOutput,
      .weights = 1,
      .operations =
          [](const NodeView& node) {
            return static_cast<double>(node.output().element_count() * ProductSizeOf(node).depth);
          },
  };
}

ProductSize ProductSizeOf(const NodeView& node) {
  const auto left = node.input(0).shape.end();
  const bool transposed = node.attrs<BatchMatMulAttrs>().transpose_left;
  return {left[transposed ? -1 : -2], left[transposed ? -2 : -1], node.input(1).shape[ColumnAxis(node)]};
}

int ColumnAxis(const NodeView& node) {
  return node.input(1).rank() - (node.attrs<BatchMatMulAttrs>().transpose_right ? 2 : 1);
}

}  // namespace allot::ops
