#include "core/ops/padding.h"

#include <algorithm>

#include "core/movement.h"
#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Result<Shapes> InferPad(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node, {0, 2}));
  if (node.has_input(2)) ALLOT_TRY(CheckScalar(node.input(2), "the padding value"));
  Shape shape = node.input().shape;
  ALLOT_ASSIGN(const auto margins, ReadIntegers(node.input(1), "the margins", 2 * std::ssize(shape)));
  for (size_t i = 0; i < margins.size(); ++i) {
    ALLOT_VALIDATE(margins[i] >= 0, "the margins {} have a negative one", ToString(margins));
    shape[i / 2] += margins[i];
  }
  return Shapes{shape};
}

Movement MovePadded(const NodeView& node) {
  const std::vector<int64_t> margins = node.input(1).Integers();
  const Shape& input = node.input().shape;
  const Shape output_strides = Strides(node.output().shape);
  Region region{.loops = Region::Box(input, Strides(input), output_strides)};
  for (size_t axis = 0; axis < input.size(); ++axis) region.to += margins[2 * axis] * output_strides[axis];
  return {.regions = {region}, .fills = true, .fill_input = node.has_input(2) ? 2 : kNoTensor};
}

// How many elements at the edge a mirror leaves out.
int64_t SkippedEdge(const NodeView& node) { return node.attrs<MirrorPadAttrs>().repeats_edge ? 0 : 1; }

Result<Shapes> InferMirrorPad(const NodeView& node) {
  ALLOT_ASSIGN(Shapes shapes, InferPad(node));
  const std::vector<int64_t> margins = node.input(1).Integers();
  for (size_t i = 0; i < margins.size(); ++i) {
    ALLOT_VALIDATE(margins[i] == 0 || margins[i] + SkippedEdge(node) <= node.input().shape[i / 2],
                   "a margin of {} is too wide to mirror in {}", margins[i], ToString(node.input().shape));
  }
  return shapes;
}

// Each axis has up to three parts: a mirror image, the original, a mirror image. A region is one part of each.
Movement MoveMirrored(const NodeView& node) {
  const std::vector<int64_t> margins = node.input(1).Integers();
  const Shape& input = node.input().shape;
  const Shape from_strides = Strides(input);
  const Shape to_strides = Strides(node.output().shape);
  const int64_t skipped = SkippedEdge(node);

  std::vector<Region> regions(1);
  for (size_t axis = 0; axis < input.size(); ++axis) {
    struct Part {
      int64_t count, from, step, to;
    };
    const int64_t before = margins[2 * axis];
    const Part parts[] = {{before, before - 1 + skipped, -1, 0},
                          {input[axis], 0, 1, before},
                          {margins[2 * axis + 1], input[axis] - 1 - skipped, -1, before + input[axis]}};
    std::vector<Region> refined;
    for (const Part& part : parts) {
      if (part.count == 0) continue;
      for (Region region : regions) {
        region.from += part.from * from_strides[axis];
        region.to += part.to * to_strides[axis];
        region.loops.Nest(part.count, {part.step * from_strides[axis], to_strides[axis]});
        refined.push_back(std::move(region));
      }
    }
    regions = std::move(refined);
  }
  return {regions};
}

}  // namespace

OpDef Pad(std::string name) {
  return {.name = std::move(name), .inputs = {2, 3}, .steering = {1}, .infer = InferPad, .movement = MovePadded};
}

OpDef MirrorPad() {
  return {.name = "MIRROR_PAD", .inputs = {2}, .steering = {1}, .infer = InferMirrorPad, .movement = MoveMirrored};
}

}  // namespace allot::ops
