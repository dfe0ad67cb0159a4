// Operators that only move elements, on all threads.
#include "core/movement.h"

#include <cstring>

#include "kernels/simd/copying.h"
#include "kernels/simd/layers.h"

namespace allot::kernels::simd {
namespace {

// A region as rows of bytes that are contiguous on both sides.
struct RowCopy {
  size_t input = 0;  // Among the kernel's.
  Bytes constant;    // In place of that.
  size_t output = 0;
  int64_t from = 0;
  int64_t to = 0;
  int64_t row_bytes = 0;
  int64_t rows = 0;
  std::vector<LoopNest<2>::Loop> loops;
  // If the rows are single elements that are neighbours in the input, a loop in which they are in the output.
  std::optional<LoopNest<2>::Loop> across;

  void Run(const Buffers& buffers, const Routines& routines) const {
    const std::byte* source = (constant.data() ? constant.data() : buffers.inputs[input]) + from;
    std::byte* target = buffers.outputs[output] + to;
    const auto steps = loops.back().strides;
    buffers.parallel_for(rows, across ? across->count : 1 + row_bytes / 4, [&](int64_t begin, int64_t end) {
      ForEachRun<2>(loops, begin, end, [&](const auto& offsets, int64_t count) {
        if (!across) return CopyRows(source + offsets[0], steps[0], target + offsets[1], steps[1], count, row_bytes);
        routines.transpose(
            {row_bytes, source + offsets[0], across->strides[0], across->count, count, target + offsets[1], steps[1]});
      });
    });
  }
};

Result<RowCopy> Describe(const NodeView& node, const Region& region) {
  const auto element = static_cast<int64_t>(ElementSize(node.output().type));
  RowCopy copy = {.input = PositionOf(node.graph(), node.node().inputs[region.input]),
                  .output = static_cast<size_t>(region.output),
                  .from = region.from * element,
                  .to = region.to * element,
                  .row_bytes = element,
                  .rows = region.loops.element_count(),
                  .loops = region.loops.loops()};
  if (node.input(region.input).constant) {
    ALLOT_ASSIGN(copy.constant, node.input(region.input).Values());
  }
  if (auto& row = copy.loops.back(); row.strides == LoopNest<2>::Offsets{1, 1}) {
    copy.row_bytes *= row.count;
    copy.rows /= std::exchange(row.count, 1);
    if (copy.loops.size() > 1) copy.loops.pop_back();
  } else if (const auto along = std::ranges::find(copy.loops, 1, [](const auto& loop) { return loop.strides[0]; });
             row.strides[1] == 1 && along != copy.loops.end()) {
    copy.across = {row.count, {row.strides[0] * element, element}};
    copy.rows /= row.count;
    row = *along;
    copy.loops.erase(along);
  }
  for (auto& loop : copy.loops) loop.strides = {loop.strides[0] * element, loop.strides[1] * element};
  return copy;
}

}  // namespace

Result<Kernel> PrepareMovement(const NodeView& node, const Routines& routines) {
  const Movement movement = node.def().movement(node);
  std::vector<RowCopy> copies;
  for (const Region& region : movement.regions) {
    if (region.loops.element_count() == 0) continue;
    ALLOT_ASSIGN(copies.emplace_back(), Describe(node, region));
  }
  const Tensor& output = node.output();
  const auto filled = static_cast<int64_t>(movement.fills ? output.byte_size() : 0);
  const int zero = ElementSize(output.type) == 1 ? output.quantization.zero_point() : 0;
  return MakeKernel([=, &routines](const Buffers& buffers) {
    constexpr int64_t kPiece = 4096;
    buffers.parallel_for(DivideUp(filled, kPiece), kPiece / 8, [&](int64_t begin, int64_t end) {
      std::memset(buffers.outputs[0] + begin * kPiece, zero, std::min(end * kPiece, filled) - begin * kPiece);
    });
    for (const RowCopy& copy : copies) copy.Run(buffers, routines);
  });
}

}  // namespace allot::kernels::simd
