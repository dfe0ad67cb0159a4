#include "kernels/simd/layers.h"

namespace allot::kernels::simd {

TiledLayer PrepareArgMax(const NodeView& node, const Target& target) {
  constexpr int64_t kBytesAtATime = 32 << 10;
  const int64_t width = node.input().shape.back();
  return {.rows = node.output().element_count(),
          .most_rows = DivideUp(kBytesAtATime, width),
          .least_rows = 16,
          .channels = 1,
          .type = node.output().type,
          .input_row_bytes = width,
          .operations = 8 * static_cast<double>(node.input().element_count()),
          .run = [width, type = node.input().type, index = node.output().type,
                  &routines = target.routines](const TileCall& call) {
            routines.find_largest(type, call.input, call.tile.rows(), width, index, call.output);
          }};
}

}  // namespace allot::kernels::simd
