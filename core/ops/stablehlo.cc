#include "core/ops/stablehlo.h"

#include <algorithm>
#include <limits>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

// Within this bound, products with a tensor's dimensions cannot overflow.
constexpr int64_t kMaxExtent = std::numeric_limits<int32_t>::max();

Status CheckByAxis(const Shape& values, std::string_view what, int rank, int64_t least) {
  const auto fits = [&](int64_t value) { return value >= least && value <= kMaxExtent; };
  ALLOT_VALIDATE(std::ssize(values) == rank && std::ranges::all_of(values, fits),
                 "{} must be {} values from {} to {}, but are {}", what, rank, least, kMaxExtent, ToString(values));
  return {};
}

// Of an operator whose inputs are the data and a value to space it out with.
Result<Shape> InferSpaced(const NodeView& node, const SpacingAttrs& spacing) {
  const Tensor& input = node.input();
  ALLOT_TRY(CheckOneType(node, {0, 1}));
  ALLOT_TRY(CheckScalar(node.input(1), "input 1"));
  ALLOT_TRY(CheckByAxis(spacing.before, "the margins before", input.rank(), -kMaxExtent));
  ALLOT_TRY(CheckByAxis(spacing.after, "the margins after", input.rank(), -kMaxExtent));
  ALLOT_TRY(CheckByAxis(spacing.between, "the gaps", input.rank(), 0));
  Shape spaced = spacing.Apply(input.shape);
  if (const Status status = CheckShape(spaced, input.type); !status.ok())
    return Within("the padded input", status.error());
  return spaced;
}

Result<Shapes> InferPad(const NodeView& node) {
  ALLOT_ASSIGN(const Shape shape, InferSpaced(node, node.attrs<SpacingAttrs>()));
  return Shapes{shape};
}

Movement MovePadded(const NodeView& node) {
  return {.regions = {node.attrs<SpacingAttrs>().Place(node.input().shape)}, .fills = true, .fill_input = 1};
}

Result<Shapes> InferReduceWindow(const NodeView& node) {
  for (int i = 2; i < node.input_count(); ++i) ALLOT_TRY(CheckIndexType(node.input(i), fmt::format("input {}", i)));
  const ReduceWindowAttrs attrs = WindowsOf(node);
  const int rank = node.input().rank();
  ALLOT_TRY(CheckCombiner(attrs.combiner, node.input().type));
  ALLOT_TRY(CheckByAxis(attrs.window, "the window's sizes", rank, 1));
  ALLOT_TRY(CheckByAxis(attrs.strides, "the strides", rank, 1));
  ALLOT_TRY(CheckByAxis(attrs.dilations, "the dilations", rank, 1));
  ALLOT_ASSIGN(Shape shape, InferSpaced(node, attrs.spacing));
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t extent = (attrs.window[axis] - 1) * attrs.dilations[axis] + 1;
    shape[axis] = extent > shape[axis] ? 0 : (shape[axis] - extent) / attrs.strides[axis] + 1;
  }
  return Shapes{shape};
}

double WindowOperations(const NodeView& node) {
  auto operations = static_cast<double>(node.output().element_count());
  for (const ReduceWindowAttrs attrs = WindowsOf(node); const int64_t size : attrs.window)
    operations *= static_cast<double>(size);
  return operations;
}

// How many of the places 0, step, 2 * step and so on lie below `limit`.
int64_t PlacesBelow(int64_t limit, int64_t step) { return limit <= 0 ? 0 : (limit - 1) / step + 1; }

}  // namespace

Status CheckCombiner(Combiner combiner, DataType type) {
  using enum DataType;
  const bool is_bitwise = combiner == Combiner::kAnd || combiner == Combiner::kOr || combiner == Combiner::kShiftLeft;
  const bool is_float = type == kFloat32 || type == kFloat16 || type == kFloat64;
  ALLOT_VALIDATE(!(is_bitwise && is_float) && !(combiner == Combiner::kShiftLeft && type == kBool),
                 "its bitwise function is not defined for {}", Name(type));
  return {};
}

OpDef StablehloBinary(std::string name, Combiner combiner) {
  return {.name = std::move(name), .inputs = {2}, .infer = [combiner](const NodeView& node) -> Result<Shapes> {
            ALLOT_TRY(CheckOneType(node, {0, 1}));
            ALLOT_TRY(CheckCombiner(combiner, node.input().type));
            ALLOT_TRY(CheckShapeIs(node.input(1), "input 1", node.input(0).shape));
            return Shapes{node.input().shape};
          }};
}

Shape SpacingAttrs::Apply(const Shape& input) const {
  Shape shape = input;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] += before[axis] + std::max<int64_t>(input[axis] - 1, 0) * between[axis] + after[axis];
  }
  return shape;
}

Region SpacingAttrs::Place(const Shape& input) const {
  const Shape output = Apply(input);
  const Shape from_strides = Strides(input);
  const Shape to_strides = Strides(output);
  Region region;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    const int64_t step = between[axis] + 1;
    const int64_t first = PlacesBelow(-before[axis], step);
    const int64_t last = std::min(PlacesBelow(output[axis] - before[axis], step), input[axis]);
    if (last <= first) return {.loops = Region::Box({0}, {1}, {1})};
    region.from += first * from_strides[axis];
    region.to += (before[axis] + first * step) * to_strides[axis];
    region.loops.Nest(last - first, {from_strides[axis], step * to_strides[axis]});
  }
  return region;
}

OpDef StablehloPad() { return {.name = "STABLEHLO_PAD", .inputs = {2}, .infer = InferPad, .movement = MovePadded}; }

OpDef StablehloReduceWindow() {
  return {.name = "STABLEHLO_REDUCE_WINDOW", .inputs = {2}, .infer = InferReduceWindow, .operations = WindowOperations};
}

OpDef ReduceWindow() {
  return {.name = "REDUCE_WINDOW",
          .inputs = {5},
          .steering = {2, 3, 4},
          .infer = InferReduceWindow,
          .operations = WindowOperations};
}

ReduceWindowAttrs WindowsOf(const NodeView& node) {
  ReduceWindowAttrs attrs = node.attrs<ReduceWindowAttrs>();
  if (node.input_count() > 2) {
    attrs.window = node.input(2).Integers();
    attrs.strides = node.input(3).Integers();
    attrs.dilations = node.input(4).Integers();
  }
  const auto default_to = [&](int64_t value, std::initializer_list<Shape*> lists) {
    for (Shape* list : lists) {
      if (list->empty()) list->assign(node.input().rank(), value);
    }
  };
  default_to(1, {&attrs.strides, &attrs.dilations});
  default_to(0, {&attrs.spacing.before, &attrs.spacing.after, &attrs.spacing.between});
  return attrs;
}

}  // namespace allot::ops
