// A bilinear resize blends the columns of each input row once, and then each output row from two of those.
#include "kernels/simd/layers.h"

namespace allot::kernels::simd {

LayerWork WorkOfResize(const NodeView& node, const Routines& routines) {
  const Shape& input = node.input().shape;
  const Shape& output = node.output().shape;
  const int64_t rows = input[0] * std::min(input[1], 2 * output[1]);
  return {false, static_cast<double>(node.output().element_count()),
          static_cast<double>(
              rows * (input[2] * input[3] + output[2] * (RoundUp(input[3], routines.lanes) + routines.lanes)))};
}

TiledLayer PrepareResize(const NodeView& node, const Target& target) {
  constexpr int64_t kBytesAtATime = 32 << 10;
  const Shape shape = node.input().shape;
  const Shape& output = node.output().shape;
  const DataType type = node.output().type;
  const auto element = static_cast<int64_t>(ElementSize(type));
  const int64_t input_row = shape[2] * shape[3];
  const int64_t output_row = output[2] * output[3];

  using Held = std::array<int64_t, 2>;  // Which input rows are blended, the even one first.
  ScratchParts scratch;
  const size_t held_part = scratch.Add(sizeof(Held));
  const size_t reals_part = scratch.Add(input_row * 4);
  const std::array blended_parts = {scratch.Add(output_row * 4), scratch.Add(output_row * 4)};

  auto run = [=, rows = ops::LinearTaps(node, 1), columns = ops::LinearTaps(node, 2),
              &routines = target.routines](const TileCall& call) {
    Held& held = *reinterpret_cast<Held*>(call.scratch + held_part);
    if (call.previous.rows() == 0) held = {-1, -1};
    const int64_t image = call.tile.first_row / std::ssize(rows);
    const auto blended = [&](int64_t y) {
      auto* row = reinterpret_cast<float*>(call.scratch + blended_parts[y % 2]);
      const int64_t index = image * shape[1] + y;
      if (std::exchange(held[y % 2], index) == index) return row;
      auto* reals = reinterpret_cast<float*>(call.scratch + reals_part);
      routines.to_reals(
          {type, call.input + index * input_row * element, routines.lanes, DivideUp(input_row, routines.lanes), 1},
          reals);
      routines.blend_columns(reals, columns, shape[3], row);
      return row;
    };
    for (int64_t i = 0; i < call.tile.rows(); ++i) {
      const ops::LinearTap& y = rows[(call.tile.first_row + i) % std::ssize(rows)];
      routines.blend_rows(blended(y.low), blended(y.high), y.weight, output_row, type,
                          call.output + i * output_row * element);
    }
  };
  return {.groups = output[0],
          .rows = output[1],
          .most_rows = DivideUp(kBytesAtATime, output_row * element),
          .least_rows = 2,
          .pixels_in_row = output[2],
          .channels = output[3],
          .type = type,
          .operations = 8 * static_cast<double>(node.output().element_count()),
          .scratch_bytes = scratch.bytes(),
          .run = std::move(run)};
}

}  // namespace allot::kernels::simd
