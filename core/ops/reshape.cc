#include "core/ops/reshape.h"

#include <algorithm>

#include "core/movement.h"
#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Shape RequestedShape(const NodeView& node) {
  if (node.has_input(1) && node.input(1).rank() == 1 && CheckIndexType(node.input(1), "").ok()) {
    return node.input(1).Integers();
  }
  const Shape& shape = node.attrs<ReshapeAttrs>().new_shape;
  // Old converters spell a scalar's shape as [0].
  return shape == Shape{0} && node.input().element_count() == 1 ? Shape() : shape;
}

// The product of the dimensions that are given and not empty, saturating.
double SolidElementCount(const Shape& shape) {
  double count = 1;
  for (const int64_t size : shape) count *= static_cast<double>(std::max<int64_t>(size, 1));
  return count;
}

Result<Shapes> InferReshape(const NodeView& node) {
  ALLOT_TRY(CheckType(node.output(), "the output", {node.input().type}));
  const Tensor& input = node.input();
  const Shape requested = RequestedShape(node);
  Shape shape = requested;
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    const bool others_empty = std::ranges::count(shape, 0) != 0;
    const double elements = others_empty ? SolidElementCount(input.shape) : static_cast<double>(input.element_count());
    *open = static_cast<int64_t>(elements / SolidElementCount(requested));
  }
  ALLOT_VALIDATE(CheckShape(shape, input.type).ok() && ElementCount(shape) == input.element_count(),
                 "the {} values of {} do not fit the shape {}", input.element_count(), ToString(input.shape),
                 ToString(requested));
  return Shapes{shape};
}

Result<Shapes> InferSqueeze(const NodeView& node) {
  ALLOT_TRY(CheckType(node.output(), "the output", {node.input().type}));
  Shape shape = node.input().shape;
  const auto& axes = node.attrs<SqueezeAttrs>().axes;
  constexpr int64_t kSqueezed = -1;
  for (const int64_t listed : axes) {
    ALLOT_ASSIGN(const int axis, ResolveAxis(listed, node.input().rank()));
    ALLOT_VALIDATE(node.input().shape[axis] == 1, "axis {} of {} cannot be squeezed", axis,
                   ToString(node.input().shape));
    shape[axis] = kSqueezed;
  }
  std::erase(shape, axes.empty() ? 1 : kSqueezed);
  return Shapes{shape};
}

Result<Shapes> InferExpandDims(const NodeView& node) {
  ALLOT_TRY(CheckType(node.output(), "the output", {node.input().type}));
  ALLOT_ASSIGN(const int64_t listed, ReadInteger(node.input(1), "the axis"));
  ALLOT_ASSIGN(const int axis, ResolveAxis(listed, node.input().rank() + 1));
  Shape shape = node.input().shape;
  shape.insert(shape.begin() + axis, 1);
  return Shapes{shape};
}

Movement CopyAll(const NodeView& node) { return {{{.loops = Region::Box({node.input().element_count()}, {1}, {1})}}}; }

Result<std::optional<Constant>> ShareConstant(const NodeView& node) { return node.input().constant; }

// `values` as a constant of the output's type.
Result<std::optional<Constant>> IntegerConstant(const NodeView& node, const std::vector<int64_t>& values) {
  const std::vector<int32_t> narrow(values.begin(), values.end());
  const bool wide = node.output().type == DataType::kInt64;
  ALLOT_ASSIGN(const Bytes bytes,
               Bytes::CopyOf(wide ? std::as_bytes(std::span(values)) : std::as_bytes(std::span(narrow))));
  return std::optional(Constant{bytes});
}

Result<Shape> BroadcastOfArguments(const NodeView& node) {
  ALLOT_ASSIGN(const Shape a, ReadIntegers(node.input(0), "input 0"));
  ALLOT_ASSIGN(const Shape b, ReadIntegers(node.input(1), "input 1"));
  return BroadcastShapes(a, b);
}

}  // namespace

OpDef Reshape() {
  return {.name = "RESHAPE",
          .inputs = {1, 2},
          .steering = {1},
          .infer = InferReshape,
          .movement = CopyAll,
          .fold = ShareConstant};
}

OpDef Squeeze() { return {.name = "SQUEEZE", .infer = InferSqueeze, .movement = CopyAll, .fold = ShareConstant}; }

OpDef ExpandDims() {
  return {.name = "EXPAND_DIMS",
          .inputs = {2},
          .steering = {1},
          .infer = InferExpandDims,
          .movement = CopyAll,
          .fold = ShareConstant};
}

OpDef ShapeOf() {
  return {
      .name = "SHAPE",
      .infer = [](const NodeView& node) -> Result<Shapes> {
        ALLOT_TRY(CheckIndexType(node.output(), "the output"));
        return Shapes{{node.input().rank()}};
      },
      .precision = ByOutput,
      .fold = [](const NodeView& node) { return IntegerConstant(node, node.input().shape); },
  };
}

OpDef RankOf() {
  return {
      .name = "RANK",
      .infer = [](const NodeView& node) -> Result<Shapes> {
        ALLOT_TRY(CheckIndexType(node.output(), "the output"));
        return Shapes{Shape()};
      },
      .precision = ByOutput,
      .fold = [](const NodeView& node) { return IntegerConstant(node, {node.input().rank()}); },
  };
}

OpDef BroadcastArgs() {
  return {
      .name = "BROADCAST_ARGS",
      .inputs = {2},
      .steering = {0, 1},
      .infer = [](const NodeView& node) -> Result<Shapes> {
        ALLOT_TRY(CheckOneType(node, {0, 1}));
        ALLOT_ASSIGN(const Shape shape, BroadcastOfArguments(node));
        return Shapes{{std::ssize(shape)}};
      },
      .fold = [](const NodeView& node) { return IntegerConstant(node, *BroadcastOfArguments(node)); },
  };
}

}  // namespace allot::ops
