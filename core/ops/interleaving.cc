#include "core/ops/interleaving.h"

#include <algorithm>

#include "core/movement.h"
#include "core/ops/checks.h"

namespace allot::ops {
namespace {

struct Blocks {
  Shape sizes;
  Shape margins;
};

Result<Blocks> CheckedBlocks(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  ALLOT_ASSIGN(const Shape sizes, ReadIntegers(node.input(1), "the block"));
  ALLOT_VALIDATE(std::ssize(sizes) < node.input().rank(), "the block has {} axes, too many for the input {}",
                 sizes.size(), ToString(node.input().shape));
  ALLOT_VALIDATE(std::ranges::count(sizes, 0) == 0 && CheckShape(sizes, DataType::kInt8).ok(),
                 "the block {} is out of range", ToString(sizes));
  ALLOT_ASSIGN(const Shape margins, ReadIntegers(node.input(2), "the margins", 2 * std::ssize(sizes)));
  ALLOT_VALIDATE(std::ranges::all_of(margins, [](int64_t margin) { return margin >= 0; }),
                 "the margins {} have a negative one", ToString(margins));
  return Blocks{sizes, margins};
}

Result<Shapes> InferSpaceToBatch(const NodeView& node) {
  ALLOT_ASSIGN(const Blocks blocks, CheckedBlocks(node));
  Shape shape = node.input().shape;
  shape[0] *= ElementCount(blocks.sizes);
  for (size_t i = 0; i < blocks.sizes.size(); ++i) {
    const int64_t padded = shape[i + 1] + blocks.margins[2 * i] + blocks.margins[2 * i + 1];
    ALLOT_VALIDATE(padded % blocks.sizes[i] == 0, "{} positions do not make blocks of {}", padded, blocks.sizes[i]);
    shape[i + 1] = padded / blocks.sizes[i];
  }
  return Shapes{shape};
}

Result<Shapes> InferBatchToSpace(const NodeView& node) {
  ALLOT_ASSIGN(const Blocks blocks, CheckedBlocks(node));
  Shape shape = node.input().shape;
  ALLOT_VALIDATE(shape[0] % ElementCount(blocks.sizes) == 0, "a batch of {} does not make blocks of {}", shape[0],
                 ToString(blocks.sizes));
  shape[0] /= ElementCount(blocks.sizes);
  for (size_t i = 0; i < blocks.sizes.size(); ++i) {
    shape[i + 1] = shape[i + 1] * blocks.sizes[i] - blocks.margins[2 * i] - blocks.margins[2 * i + 1];
  }
  return Shapes{shape};
}

// Positions along a padded axis that make a rectangle when the axis is folded into blocks.
struct Stretch {
  int64_t first;
  int64_t blocks;
  int64_t places;  // In each block.
};

// [begin, end) is the rest of a block, whole blocks, and the start of one more. Any of the three may be missing.
std::vector<Stretch> Stretches(int64_t begin, int64_t end, int64_t block) {
  std::vector<Stretch> stretches;
  while (begin < end) {
    const int64_t places = std::min(block - begin % block, end - begin);
    stretches.push_back({begin, places == block ? (end - begin) / block : 1, places});
    begin += stretches.back().blocks * places;
  }
  return stretches;
}

// A region is one stretch along each spatial axis.
template <bool ToBatch>
Movement MoveBlocks(const NodeView& node) {
  const Blocks blocks = *CheckedBlocks(node);
  const Shape& space = ToBatch ? node.input().shape : node.output().shape;
  const Shape& batched = ToBatch ? node.output().shape : node.input().shape;
  if (ElementCount(space) == 0) return {.fills = true};
  const Shape space_strides = Strides(space);
  const Shape batched_strides = Strides(batched);
  const Shape place_strides = Strides(blocks.sizes);
  const auto directed = [](int64_t in_space, int64_t in_batch) {
    return ToBatch ? LoopNest<2>::Offsets{in_space, in_batch} : LoopNest<2>::Offsets{in_batch, in_space};
  };

  std::vector<Region> regions(1);
  regions[0].loops.Nest(space[0], directed(space_strides[0], batched_strides[0]));
  for (size_t i = 0; i < blocks.sizes.size(); ++i) {
    const int64_t block = blocks.sizes[i];
    const int64_t margin = blocks.margins[2 * i];
    const int64_t step = space_strides[i + 1];
    const int64_t block_step = batched_strides[i + 1];
    const int64_t place_step = place_strides[i] * space[0] * batched_strides[0];
    std::vector<Region> refined;
    for (const Stretch& stretch : Stretches(margin, margin + space[i + 1], block)) {
      const auto start = directed((stretch.first - margin) * step,
                                  stretch.first / block * block_step + stretch.first % block * place_step);
      for (Region region : regions) {
        region.from += start[0];
        region.to += start[1];
        region.loops.Nest(stretch.blocks, directed(block * step, block_step));
        region.loops.Nest(stretch.places, directed(step, place_step));
        refined.push_back(std::move(region));
      }
    }
    regions = std::move(refined);
  }
  for (Region& region : regions) region.loops.Nest(space_strides[blocks.sizes.size()], {1, 1});
  return {.regions = regions, .fills = ElementCount(space) < node.output().element_count()};
}

Result<Shapes> InferDilate(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node, {0, 2}));
  ALLOT_TRY(CheckScalar(node.input(2), "the padding value"));
  Shape shape = node.input().shape;
  ALLOT_ASSIGN(const auto dilations, ReadIntegers(node.input(1), "the dilations", std::ssize(shape)));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    ALLOT_VALIDATE(dilations[axis] > 0, "the dilations {} must be at least 1", ToString(dilations));
    if (shape[axis] > 0) shape[axis] = (shape[axis] - 1) * dilations[axis] + 1;
  }
  return Shapes{shape};
}

Movement MoveDilated(const NodeView& node) {
  const Shape& input = node.input().shape;
  Shape strides = Strides(node.output().shape);
  std::ranges::transform(strides, node.input(1).Integers(), strides.begin(), std::multiplies());
  return {.regions = {{.loops = Region::Box(input, Strides(input), strides)}}, .fills = true, .fill_input = 2};
}

}  // namespace

OpDef SpaceToBatch() {
  return {.name = "SPACE_TO_BATCH_ND",
          .inputs = {3},
          .steering = {1, 2},
          .infer = InferSpaceToBatch,
          .movement = MoveBlocks<true>};
}

OpDef BatchToSpace() {
  return {.name = "BATCH_TO_SPACE_ND",
          .inputs = {3},
          .steering = {1, 2},
          .infer = InferBatchToSpace,
          .movement = MoveBlocks<false>};
}

OpDef Dilate() {
  return {.name = "DILATE", .inputs = {3}, .steering = {1}, .infer = InferDilate, .movement = MoveDilated};
}

}  // namespace allot::ops
