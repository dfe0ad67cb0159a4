// Each right matrix is packed as if it were the weights of a fully connected layer, which is then run.
#include "core/loop_nest.h"
#include "core/ops/matrix.h"
#include "kernels/simd/layers.h"
#include "kernels/simd/products.h"

namespace allot::kernels::simd {
namespace {

// For each of the output's matrices: which left and which right one.
std::vector<std::array<int64_t, 2>> OperandsOf(const NodeView& node) {
  const auto batches = BroadcastLoops<2>(ops::BatchShape(node.output()),
                                         {ops::BatchShape(node.input(0)), ops::BatchShape(node.input(1))});
  std::vector<std::array<int64_t, 2>> operands;
  batches.ForEachRow([&](auto matrices) {
    for (int64_t i = 0; i < batches.row().count; ++i)
      operands.push_back({matrices[0] + i * batches.row().strides[0], matrices[1] + i * batches.row().strides[1]});
  });
  return operands;
}

}  // namespace

LayerWork WorkOfBatchMatMul(const NodeView& node, const Routines& routines) {
  const double packing_over_gathering = node.attrs<ops::BatchMatMulAttrs>().transpose_right ? 8 : 2;
  const auto [rows, depth, columns] = ops::ProductSizeOf(node);
  const auto matrices = static_cast<double>(ElementCount(ops::BatchShape(node.output())));
  const double weights = matrices * static_cast<double>(depth * RoundUp(columns, routines.lanes));
  return {false, weights * static_cast<double>(rows), weights * packing_over_gathering};
}

Result<TiledLayer> PrepareBatchMatMul(const NodeView& node, const Target& target) {
  const ops::ProductSize size = ops::ProductSizeOf(node);
  ALLOT_ASSIGN(const Scaling scaling, Scaling::Of(node, ops::Activation::kNone));
  const Products products({RowsOfPixels(size.rows, size.depth, size.columns), scaling.type, ZeroPointOf(node.input())},
                          node.input(1), scaling, target.routines);
  TiledLayer layer = products.Tiled(size.rows);
  const int64_t row_bytes = layer.input_row_bytes;
  const bool repeats_left = ElementCount(ops::BatchShape(node.input())) != ElementCount(ops::BatchShape(node.output()));
  const size_t packed = layer.scratch_bytes;
  layer.groups = ElementCount(ops::BatchShape(node.output()));
  layer.input_row_bytes = repeats_left ? 0 : row_bytes;
  layer.operations = EstimateWork(node).operations;
  layer.scratch_bytes += AlignUp(products.weight_bytes() + kSlackBytes);

  const bool transposed = node.attrs<ops::BatchMatMulAttrs>().transpose_right;
  layer.run = [=, operands = OperandsOf(node), right = TensorInfo(node.input(1)), most_rows = layer.most_rows,
               right_input = PositionOf(node.graph(), node.node().inputs[1]),
               &routines = target.routines](TileCall call) {
    const int64_t index = call.tile.first_row / size.rows;
    if (call.previous.rows() == 0 || operands[call.previous.first_row / size.rows][1] != operands[index][1]) {
      PackMatrix({right, size.columns, size.depth, transposed ? size.depth : 1, transposed ? 1 : size.columns},
                 IsCodeType(right.type),
                 call.buffers.inputs[right_input] + operands[index][1] * size.columns * row_bytes, routines,
                 call.scratch + packed);
    }
    if (repeats_left) call.input += (operands[index][0] * size.rows + call.tile.first_row % size.rows) * row_bytes;
    products.Run(call, call.scratch + packed, most_rows);
  };
  return layer;
}

}  // namespace allot::kernels::simd
