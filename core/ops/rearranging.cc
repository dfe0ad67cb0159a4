#include "core/ops/rearranging.h"

#include <algorithm>

#include "core/movement.h"
#include "core/ops/checks.h"

namespace allot::ops {
namespace {

// Reads the input as `shape`, and writes its axes in the order of `permutation`.
Movement Permute(const Shape& shape, const std::vector<int>& permutation) {
  const Shape strides = Strides(shape);
  Shape sizes;
  Shape from_strides;
  for (const int axis : permutation) {
    sizes.push_back(shape[axis]);
    from_strides.push_back(strides[axis]);
  }
  return {{{.loops = Region::Box(sizes, from_strides, Strides(sizes))}}};
}

Result<Shapes> InferTranspose(const NodeView& node) {
  ALLOT_TRY(CheckType(node.output(), "the output", {node.input().type}));
  const int rank = node.input().rank();
  ALLOT_ASSIGN(const auto listed, ReadIntegers(node.input(1), "the permutation", rank));
  Shape shape;
  std::vector<bool> used(rank);
  for (const int64_t entry : listed) {
    ALLOT_ASSIGN(const int axis, ResolveAxis(entry, rank));
    ALLOT_VALIDATE(!used[axis], "the permutation {} has axis {} twice", ToString(listed), axis);
    used[axis] = true;
    shape.push_back(node.input().shape[axis]);
  }
  return Shapes{shape};
}

Result<Shapes> InferReverse(const NodeView& node) {
  ALLOT_ASSIGN(const auto axes, ReadIntegers(node.input(1), "the axes"));
  for (const int64_t axis : axes) ALLOT_TRY(ResolveAxis(axis, node.input().rank()));
  return InferLikeInput(node);
}

Movement MoveReversed(const NodeView& node) {
  const Shape& shape = node.input().shape;
  Shape strides = Strides(shape);
  Region region;
  for (const int64_t listed : node.input(1).Integers()) {
    const int axis = WrapAxis(listed, node.input().rank());
    region.from += (shape[axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  }
  region.loops = Region::Box(shape, strides, Strides(shape));
  return {{region}};
}

Result<Shapes> InferTile(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  Shape shape = node.input().shape;
  ALLOT_ASSIGN(const auto repeats, ReadIntegers(node.input(1), "the multiples", std::ssize(shape)));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    ALLOT_VALIDATE(repeats[axis] >= 0, "the multiples {} have a negative one", ToString(repeats));
    shape[axis] *= repeats[axis];
  }
  return Shapes{shape};
}

Movement MoveTiled(const NodeView& node) {
  if (node.output().element_count() == 0) return {};
  const Shape& input = node.input().shape;
  const Shape from_strides = Strides(input);
  const Shape to_strides = Strides(node.output().shape);
  Region region;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    region.loops.Nest(node.output().shape[axis] / input[axis], {0, input[axis] * to_strides[axis]});
    region.loops.Nest(input[axis], {from_strides[axis], to_strides[axis]});
  }
  return {{region}};
}

Result<Shapes> InferBroadcastTo(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  ALLOT_ASSIGN(const Shape shape, ReadIntegers(node.input(1), "the shape"));
  const Result<Shape> common = BroadcastShapes(node.input().shape, shape);
  ALLOT_VALIDATE(common.ok() && *common == shape, "{} does not broadcast to {}", ToString(node.input().shape),
                 ToString(shape));
  return Shapes{shape};
}

Movement MoveBroadcast(const NodeView& node) {
  const Shape& output = node.output().shape;
  return {{{.loops = BroadcastLoops<2>(output, {node.input().shape, output})}}};
}

Result<int64_t> CheckedBlock(const NodeView& node) {
  ALLOT_TRY(CheckRank(node.input(), "the input", 4));
  ALLOT_TRY(CheckOneType(node));
  const int64_t block = node.attrs<BlockAttrs>().block_size;
  ALLOT_VALIDATE(block > 0 && block <= 1 << 15, "the block size {} is out of range", block);
  return block;
}

Result<Shapes> InferDepthToSpace(const NodeView& node) {
  ALLOT_ASSIGN(const int64_t block, CheckedBlock(node));
  const Shape& in = node.input().shape;
  ALLOT_VALIDATE(in[3] % (block * block) == 0, "{} channels do not make blocks of {}x{}", in[3], block, block);
  return Shapes{{in[0], in[1] * block, in[2] * block, in[3] / (block * block)}};
}

Result<Shapes> InferSpaceToDepth(const NodeView& node) {
  ALLOT_ASSIGN(const int64_t block, CheckedBlock(node));
  const Shape& in = node.input().shape;
  ALLOT_VALIDATE(in[1] % block == 0 && in[2] % block == 0, "{}x{} pixels do not make blocks of {}x{}", in[1], in[2],
                 block, block);
  return Shapes{{in[0], in[1] / block, in[2] / block, in[3] * block * block}};
}

Movement MoveDepthToSpace(const NodeView& node) {
  const int64_t block = node.attrs<BlockAttrs>().block_size;
  const Shape& in = node.input().shape;
  return Permute({in[0], in[1], in[2], block, in[3] / block}, {0, 1, 3, 2, 4});
}

Movement MoveSpaceToDepth(const NodeView& node) {
  const int64_t block = node.attrs<BlockAttrs>().block_size;
  const Shape& in = node.input().shape;
  return Permute({in[0], in[1] / block, block, in[2] / block, block * in[3]}, {0, 1, 3, 2, 4});
}

OpDef Steered(std::string name, Result<Shapes> (*infer)(const NodeView&), Movement (*movement)(const NodeView&)) {
  return {.name = std::move(name), .inputs = {2}, .steering = {1}, .infer = infer, .movement = movement};
}

}  // namespace

OpDef Transpose() {
  return Steered("TRANSPOSE", InferTranspose,
                 [](const NodeView& node) { return Permute(node.input().shape, Permutation(node)); });
}

std::vector<int> Permutation(const NodeView& node) {
  std::vector<int> axes;
  for (const int64_t axis : node.input(1).Integers()) axes.push_back(WrapAxis(axis, node.input().rank()));
  return axes;
}

OpDef Reverse() { return Steered("REVERSE_V2", InferReverse, MoveReversed); }

OpDef Tile() { return Steered("TILE", InferTile, MoveTiled); }

OpDef BroadcastTo() { return Steered("BROADCAST_TO", InferBroadcastTo, MoveBroadcast); }

OpDef DepthToSpace() { return {.name = "DEPTH_TO_SPACE", .infer = InferDepthToSpace, .movement = MoveDepthToSpace}; }

OpDef SpaceToDepth() { return {.name = "SPACE_TO_DEPTH", .infer = InferSpaceToDepth, .movement = MoveSpaceToDepth}; }

}  // namespace allot::ops
