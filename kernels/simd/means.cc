#include "kernels/simd/means.h"

#include <algorithm>

#include "core/error.h"
#include "core/ops/elementwise.h"
#include "core/ops/reduction.h"

namespace allot::kernels::simd {

std::optional<MeanShape> MeanShape::Of(const NodeView& node) {
  const std::vector<int> axes = ops::ReducedAxes(node);
  if (axes.empty() || axes.back() - axes.front() + 1 != std::ssize(axes)) return {};
  const Shape& shape = node.input().shape;
  return MeanShape{ElementCount(shape, 0, axes.front()), ElementCount(shape, axes.front(), axes.back() + 1),
                   ElementCount(shape, axes.back() + 1, shape.size())};
}

SumsToMeans::SumsToMeans(const NodeView& node)
    : type_(node.output().type),
      addends_(static_cast<float>(MeanShape::Of(node)->count)),
      from_(node.input()),
      to_(node.output()) {}

void SumsToMeans::operator()(const float* sums, int64_t count, std::byte* means) const {
  if (type_ == DataType::kFloat32) {
    std::transform(sums, sums + count, reinterpret_cast<float*>(means),
                   [addends = addends_](float sum) { return sum / addends; });
    return;
  }
  std::transform(sums, sums + count, means, [self = *this](float sum) {
    const float code = sum / self.addends_ - static_cast<float>(self.from_.zero_point);
    return static_cast<std::byte>(self.to_.Quantize(code * self.from_.scale));
  });
}

Kernel PrepareMean(const NodeView& node, const Target& target) {
  constexpr int64_t kRowsAtATime = 64;
  const MeanShape shape = *MeanShape::Of(node);
  const DataType type = node.input().type;
  const auto element = static_cast<int64_t>(ElementSize(type));
  const bool by_rows = shape.channels == 1;
  const auto run = [=, &routines = target.routines, finish = SumsToMeans(node)](const TileCall& call) {
    const Tile& tile = call.tile;
    auto* sums = reinterpret_cast<float*>(call.scratch);
    if (by_rows) {
      routines.sum_rows({type, call.input, tile.rows(), shape.count, shape.count}, sums);
      return finish(sums, tile.rows(), call.output);
    }
    const int64_t start = tile.first_channel * element;
    routines.sum_columns({type, call.input + start, shape.count, tile.channels(), shape.channels}, sums);
    finish(sums, tile.channels(), call.output + start);
  };
  return Threaded({.rows = shape.groups,
                   .most_rows = by_rows ? kRowsAtATime : 1,
                   .least_rows = 1,
                   .channels = shape.channels,
                   .type = type,
                   .splits_channels = true,
                   .input_row_bytes = shape.count * shape.channels * element,
                   .operations = 2 * static_cast<double>(node.input().element_count()),
                   .scratch_bytes = std::max(kRowsAtATime, shape.channels) * sizeof(float) + kSlackBytes,
                   .run = run},
                  0, target);
}

bool IsOuterProduct(const NodeView& node) {
  if (node.type() != "MUL" || node.output().type != DataType::kFloat32) return false;
  const Tensor& column = node.input(0);
  const Tensor& row = node.input(1);
  return !column.constant && row.constant && column.rank() > 0 && row.rank() > 0 && column.shape.back() == 1 &&
         row.element_count() == row.shape.back() && row.element_count() > 1;
}

Result<Kernel> PrepareOuterProduct(const NodeView& node, const Routines& routines) {
  ALLOT_ASSIGN(const Bytes factors, node.input(1).Values());
  const Stage product = {
      .kind = Stage::Kind::kProduct, .type = DataType::kFloat32, .range = ops::ClampRange(ops::FusedActivation(node))};
  return MakeKernel([=, &routines, rows = node.input(0).element_count(),
                     width = node.input(1).element_count()](const Buffers& buffers) {
    for (int64_t row = 0; row < rows; ++row) {
      routines.apply_stage(product, {factors.data(), buffers.inputs[0] + row * sizeof(float),
                                     buffers.outputs[0] + row * factors.size(), 1, width, width, 0, true});
    }
  });
}

}  // namespace allot::kernels::simd
