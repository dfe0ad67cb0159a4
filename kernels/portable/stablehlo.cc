#include <algorithm>
#include <array>

#include "core/ops/stablehlo_indexing.h"
#include "kernels/portable/combining.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/movement.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

using ops::Combiner;

// Walks a whole tensor, while the source moves by `from_stride`.
LoopNest<2> Throughout(const Shape& shape, int64_t from_stride) {
  return Region::Box({ElementCount(shape)}, {from_stride}, {1});
}

Operator Binary(std::string name, Combiner combiner) {
  return {ops::StablehloBinary(std::move(name), combiner), RegionCombiner::kPrecisions,
          [combiner](const NodeView& node) -> Result<Kernel> {
            ALLOT_ASSIGN(const auto combine, RegionCombiner::For(combiner, node.output().type));
            return MakeKernel([combine, loops = Throughout(node.output().shape, 1),
                               bytes = node.output().byte_size()](const Buffers& buffers) {
              std::copy_n(buffers.inputs[0], bytes, buffers.outputs[0]);
              combine(loops, buffers.inputs[1], 0, buffers.outputs[0], 0);
            });
          }};
}

Operator Bitwise(std::string name, Combiner combiner) {
  Operator bitwise = Binary(std::move(name), combiner);
  bitwise.precisions = bitwise.precisions - PrecisionSet{Precision::kFloat32, Precision::kFloat64};
  return bitwise;
}

Result<Kernel> PrepareReduceWindow(const NodeView& node) {
  const ops::ReduceWindowAttrs attrs = ops::WindowsOf(node);
  const Shape& input = node.input().shape;
  const Tensor& output = node.output();
  if (output.element_count() == 0) return MakeKernel([](const Buffers&) {});
  ALLOT_ASSIGN(const auto combine, RegionCombiner::For(attrs.combiner, output.type));
  ALLOT_ASSIGN(const auto copy, RegionCombiner::For(Combiner::kReplace, output.type));

  const Shape spaced = attrs.spacing.Apply(input);
  const Region placed = attrs.spacing.Place(input);
  const bool is_spaced = spaced != input || placed.loops.element_count() != ElementCount(input);
  // The window's loops are outermost, so that the innermost runs along the output.
  const Shape from_strides = Strides(spaced);
  const Shape to_strides = Strides(output.shape);
  LoopNest<2> windows;
  for (size_t i = 0; i < input.size(); ++i) windows.Nest(attrs.window[i], {attrs.dilations[i] * from_strides[i], 0});
  for (size_t i = 0; i < input.size(); ++i)
    windows.Nest(output.shape[i], {attrs.strides[i] * from_strides[i], to_strides[i]});

  const auto run = [=, all_spaced = Throughout(spaced, 0),
                    all_output = Throughout(output.shape, 0)](const Buffers& buffers) {
    if (is_spaced) {
      copy(all_spaced, buffers.inputs[1], 0, buffers.scratch, 0);
      copy(placed.loops, buffers.inputs[0], placed.from, buffers.scratch, placed.to);
    }
    copy(all_output, buffers.inputs[1], 0, buffers.outputs[0], 0);
    combine(windows, is_spaced ? buffers.scratch : buffers.inputs[0], 0, buffers.outputs[0], 0);
  };
  return MakeKernel(run, is_spaced ? ElementCount(spaced) * ElementSize(output.type) : 0);
}

// The windows of a gather or a scatter.
class WindowWalk {
 public:
  using Corner = std::array<int64_t, kMaxRank>;

  WindowWalk(const NodeView& node, const Shape& windows)
      : layout(ops::LayOutWindows(node, windows)),
        operand(node.input().shape),
        operand_strides(Strides(operand)),
        indexed_axes_(node.attrs<ops::IndexingAttrs>().indexed_axes),
        read_(node.input(1)) {}

  // Calls visit(corner in the operand, offset in the windows' tensor) for each window.
  template <typename Visit>
  void ForEach(const std::byte* indices, const Visit& visit) const {
    const auto& row = layout.corners.row();
    layout.corners.ForEachRow([&](const auto& offsets) {
      for (int64_t i = 0; i < row.count; ++i) {
        Corner corner{};
        for (int64_t k = 0; k < std::ssize(indexed_axes_); ++k) {
          // What lies further out is no more outside, and must not overflow.
          const int64_t index = read_(indices, offsets[0] + i * row.strides[0] + k * layout.coordinate_stride);
          corner[indexed_axes_[k]] = std::clamp(index, -kMaxTensorBytes, kMaxTensorBytes);
        }
        visit(corner, offsets[1] + i * row.strides[1]);
      }
    });
  }

  // Where a box of `sizes` at `corner` begins in the operand, or -1 if not all of it lies inside.
  int64_t Locate(const Corner& corner, const Shape& sizes) const {
    int64_t offset = 0;
    for (size_t axis = 0; axis < operand.size(); ++axis) {
      if (corner[axis] < 0 || corner[axis] + sizes[axis] > operand[axis]) return -1;
      offset += corner[axis] * operand_strides[axis];
    }
    return offset;
  }

  ops::IndexedWindows layout;
  Shape operand;
  Shape operand_strides;

 private:
  Shape indexed_axes_;
  IndexReader read_;
};

Result<Kernel> PrepareGather(const NodeView& node) {
  ALLOT_ASSIGN(const auto copy, RegionCombiner::For(Combiner::kReplace, node.output().type));
  const WindowWalk walk(node, node.output().shape);
  const Shape& sizes = walk.layout.sizes;
  return MakeKernel([=, box = Region::Box(sizes, walk.operand_strides, walk.layout.strides)](const Buffers& buffers) {
    walk.ForEach(buffers.inputs[1], [&](WindowWalk::Corner corner, int64_t window) {
      for (size_t axis = 0; axis < sizes.size(); ++axis)
        corner[axis] = std::clamp<int64_t>(corner[axis], 0, walk.operand[axis] - sizes[axis]);
      copy(box, buffers.inputs[0], walk.Locate(corner, sizes), buffers.outputs[0], window);
    });
  });
}

Result<Kernel> PrepareScatter(const NodeView& node) {
  ALLOT_ASSIGN(const auto combine, RegionCombiner::For(node.attrs<ops::IndexingAttrs>().combiner, node.output().type));
  const WindowWalk walk(node, node.input(2).shape);
  const Shape& sizes = walk.layout.sizes;
  const LoopNest<2> whole = Region::Box(sizes, walk.layout.strides, walk.operand_strides);

  // For a window that reaches outside the operand.
  const auto scatter_singly = [=, single = LoopNest<2>(), ones = Shape(sizes.size(), 1)](
                                  const Buffers& buffers, const WindowWalk::Corner& corner, int64_t window) {
    for (int64_t i = 0, count = ElementCount(sizes); i < count; ++i) {
      WindowWalk::Corner place = corner;
      int64_t from = window;
      for (int64_t rest = i, axis = std::ssize(sizes); axis-- > 0; rest /= sizes[axis]) {
        place[axis] += rest % sizes[axis];
        from += rest % sizes[axis] * walk.layout.strides[axis];
      }
      if (const int64_t to = walk.Locate(place, ones); to >= 0)
        combine(single, buffers.inputs[2], from, buffers.outputs[0], to);
    }
  };
  return MakeKernel([=, bytes = node.output().byte_size()](const Buffers& buffers) {
    std::copy_n(buffers.inputs[0], bytes, buffers.outputs[0]);
    walk.ForEach(buffers.inputs[1], [&](const WindowWalk::Corner& corner, int64_t window) {
      if (const int64_t to = walk.Locate(corner, sizes); to >= 0) {
        combine(whole, buffers.inputs[2], window, buffers.outputs[0], to);
      } else {
        scatter_singly(buffers, corner, window);
      }
    });
  });
}

}  // namespace

ALLOT_OPERATOR("STABLEHLO_ADD", Binary(name, Combiner::kAdd));
ALLOT_OPERATOR("STABLEHLO_MULTIPLY", Binary(name, Combiner::kMultiply));
ALLOT_OPERATOR("STABLEHLO_MAXIMUM", Binary(name, Combiner::kMaximum));
ALLOT_OPERATOR("STABLEHLO_MINIMUM", Binary(name, Combiner::kMinimum));
ALLOT_OPERATOR("STABLEHLO_AND", Bitwise(name, Combiner::kAnd));
ALLOT_OPERATOR("STABLEHLO_SHIFT_LEFT", Bitwise(name, Combiner::kShiftLeft));
ALLOT_OPERATOR("STABLEHLO_REDUCE_WINDOW",
               {ops::StablehloReduceWindow(), RegionCombiner::kPrecisions, PrepareReduceWindow});
ALLOT_OPERATOR("REDUCE_WINDOW", {ops::ReduceWindow(), RegionCombiner::kPrecisions, PrepareReduceWindow});
ALLOT_OPERATOR("STABLEHLO_GATHER", {ops::StablehloGather(), RegionCombiner::kPrecisions, PrepareGather});
ALLOT_OPERATOR("STABLEHLO_SCATTER", {ops::StablehloScatter(), RegionCombiner::kPrecisions, PrepareScatter});
ALLOT_OPERATOR("STABLEHLO_PAD", {ops::StablehloPad(), kFixedSize, PrepareMovement});

}  // namespace allot::kernels
