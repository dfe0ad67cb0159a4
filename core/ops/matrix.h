// Matrix products.
#pragma once

#include "core/operator.h"
#include "core/ops/activation.h"

namespace allot::ops {

struct FullyConnectedAttrs {
  Activation activation = Activation::kNone;
  bool keep_dims = false;          // The output keeps the input's leading dimensions, instead of being a matrix.
  bool shuffled = false;           // The weights are uint8 in tiles of kShuffledTile, with their highest bits flipped.
  bool asymmetric_inputs = false;  // How LiteRT quantizes a dynamic-range input. It is kept only to be written.
};
inline constexpr struct {
  int64_t units = 4;
  int64_t depth = 16;
} kShuffledTile;

// Inputs: data, read as rows of `depth` values; weights [units, depth]; an optional bias. From 8-bit codes the
// output may be int16.
OpDef FullyConnected();

struct BatchMatMulAttrs {
  bool transpose_left = false;
  bool transpose_right = false;
  bool asymmetric_inputs = false;  // As in FullyConnectedAttrs.
};

// Multiplies the matrices in the last two axes of its inputs; the other axes broadcast. From int8 codes the output may
// be the int32 sums of their products, without regard to quantization.
OpDef BatchMatMul();

// Each product is [rows, depth] times [depth, columns].
struct ProductSize {
  int64_t rows;
  int64_t depth;
  int64_t columns;
};
ProductSize ProductSizeOf(const NodeView& node);
// The axis of the right operand along which the output's columns lie.
int ColumnAxis(const NodeView& node);
// A stack of matrices' shape without the last two axes.
inline Shape BatchShape(const Tensor& matrices) { return {matrices.shape.begin(), matrices.shape.end() - 2}; }

}  // namespace allot::ops
