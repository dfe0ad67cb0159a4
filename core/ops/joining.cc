#include "core/ops/joining.h"

#include <algorithm>
#include <numeric>

#include "core/movement.h"
#include "core/ops/checks.h"

namespace allot::ops {
namespace {

// Along `axis` of the one output, the inputs follow each other.
Movement JoinInputs(const NodeView& node) {
  const Shape& whole = node.output().shape;
  const int axis = WrapAxis(node.attrs<AxisAttrs>().axis, node.output().rank());
  const int64_t rows = ElementCount(whole, 0, axis);
  const int64_t whole_row = ElementCount(whole, axis, whole.size());
  Movement movement{.requantizes = true};
  int64_t offset = 0;
  for (int i = 0; i < node.input_count(); ++i) {
    const int64_t row = ElementCount(node.input(i).shape, axis, node.input(i).rank());
    movement.regions.push_back({.input = i, .to = offset, .loops = Region::Box({rows, row}, {row, 1}, {whole_row, 1})});
    offset += row;
  }
  return movement;
}

// Along `axis` of input `data`, the outputs follow each other.
Movement CutInput(const NodeView& node, int data, int64_t listed_axis) {
  const Shape& whole = node.input(data).shape;
  const int axis = WrapAxis(listed_axis, node.input(data).rank());
  const int64_t rows = ElementCount(whole, 0, axis);
  const int64_t whole_row = ElementCount(whole, axis, whole.size());
  Movement movement;
  int64_t offset = 0;
  for (int i = 0; i < node.output_count(); ++i) {
    const int64_t row = ElementCount(node.output(i).shape, axis, node.output(i).rank());
    movement.regions.push_back(
        {.input = data, .output = i, .from = offset, .loops = Region::Box({rows, row}, {whole_row, 1}, {row, 1})});
    offset += row;
  }
  return movement;
}

Result<Shapes> InferConcatenation(const NodeView& node) {
  ALLOT_TRY(CheckOneTypeThroughout(node));
  Shape shape = node.input().shape;
  ALLOT_ASSIGN(const int axis, ResolveAxis(node.attrs<AxisAttrs>().axis, node.input().rank()));
  for (int i = 1; i < node.input_count(); ++i) {
    Shape other = node.input(i).shape;
    const int64_t length = other.size() == shape.size() ? std::exchange(other[axis], shape[axis]) : 0;
    ALLOT_VALIDATE(other == shape, "the shapes {} and {} differ in more than axis {}", ToString(node.input().shape),
                   ToString(node.input(i).shape), axis);
    shape[axis] += length;
  }
  return Shapes{shape};
}

Result<Shapes> InferPack(const NodeView& node) {
  ALLOT_TRY(CheckOneTypeThroughout(node));
  Shape shape = node.input().shape;
  for (int i = 1; i < node.input_count(); ++i) ALLOT_TRY(CheckShapeIs(node.input(i), "each input", shape));
  ALLOT_ASSIGN(const int axis, ResolveAxis(node.attrs<AxisAttrs>().axis, node.input().rank() + 1));
  shape.insert(shape.begin() + axis, node.input_count());
  return Shapes{shape};
}

Result<Shapes> InferUnpack(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  Shape shape = node.input().shape;
  ALLOT_ASSIGN(const int axis, ResolveAxis(node.attrs<AxisAttrs>().axis, node.input().rank()));
  ALLOT_VALIDATE(shape[axis] == node.output_count(), "axis {} of {} cannot be unpacked into {} outputs", axis,
                 ToString(shape), node.output_count());
  shape.erase(shape.begin() + axis);
  return Shapes(node.output_count(), shape);
}

Result<Shapes> InferSplit(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node, {1}));
  Shape shape = node.input(1).shape;
  ALLOT_ASSIGN(const int64_t listed, ReadInteger(node.input(0), "the axis"));
  ALLOT_ASSIGN(const int axis, ResolveAxis(listed, node.input(1).rank()));
  ALLOT_VALIDATE(shape[axis] % node.output_count() == 0, "axis {} of {} cannot be split into {} equal parts", axis,
                 ToString(shape), node.output_count());
  shape[axis] /= node.output_count();
  return Shapes(node.output_count(), shape);
}

Result<Shapes> InferSplitV(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  const Shape& whole = node.input().shape;
  ALLOT_ASSIGN(auto sizes, ReadIntegers(node.input(1), "the sizes", node.output_count()));
  ALLOT_ASSIGN(const int64_t listed, ReadInteger(node.input(2), "the axis"));
  ALLOT_ASSIGN(const int axis, ResolveAxis(listed, node.input().rank()));
  const auto total = [&] { return std::accumulate(sizes.begin(), sizes.end(), int64_t{0}); };
  if (const auto open = std::ranges::find(sizes, -1); open != sizes.end()) *open = whole[axis] - total() - 1;
  ALLOT_VALIDATE(total() == whole[axis] && std::ranges::min(sizes) >= 0, "axis {} of {} cannot be split into {}", axis,
                 ToString(whole), ToString(node.input(1).Integers()));
  Shapes shapes(sizes.size(), whole);
  for (size_t i = 0; i < sizes.size(); ++i) shapes[i][axis] = sizes[i];
  return shapes;
}

}  // namespace

OpDef Concatenation() {
  return {.name = "CONCATENATION", .inputs = {1, Arity::kAny}, .infer = InferConcatenation, .movement = JoinInputs};
}

OpDef Pack() { return {.name = "PACK", .inputs = {1, Arity::kAny}, .infer = InferPack, .movement = JoinInputs}; }

OpDef Unpack() {
  return {
      .name = "UNPACK",
      .outputs = {1, Arity::kAny},
      .infer = InferUnpack,
      .movement = [](const NodeView& node) { return CutInput(node, 0, node.attrs<AxisAttrs>().axis); },
  };
}

OpDef Split() {
  return {
      .name = "SPLIT",
      .inputs = {2},
      .outputs = {1, Arity::kAny},
      .steering = {0},
      .infer = InferSplit,
      .precision = ByInput<1>,
      .movement = [](const NodeView& node) { return CutInput(node, 1, node.input(0).Integers()[0]); },
  };
}

OpDef SplitV() {
  return {
      .name = "SPLIT_V",
      .inputs = {3},
      .outputs = {1, Arity::kAny},
      .steering = {1, 2},
      .infer = InferSplitV,
      .movement = [](const NodeView& node) { return CutInput(node, 0, node.input(2).Integers()[0]); },
  };
}

}  // namespace allot::ops
