#include "core/ops/generation.h"

#include <cmath>

#include "core/movement.h"
#include "core/ops/checks.h"

namespace allot::ops {
namespace {

using enum DataType;

Result<Shapes> InferFill(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node, {1}));
  ALLOT_TRY(CheckScalar(node.input(1), "the value"));
  ALLOT_ASSIGN(const Shape shape, ReadIntegers(node.input(0), "the shape"));
  return Shapes{shape};
}

template <typename T>
Result<Shapes> InferProgressionOf(const NodeView& node) {
  T values[3];
  for (int i = 0; i < 3; ++i) {
    ALLOT_TRY(CheckScalar(node.input(i), "each input"));
    ALLOT_ASSIGN(const Bytes bytes, node.input(i).Values());
    values[i] = bytes.as<T>()[0];
  }
  const auto [first, limit, step] = values;
  ALLOT_VALIDATE((step > 0 && first <= limit) || (step < 0 && first >= limit), "steps of {} do not lead from {} to {}",
                 step, first, limit);
  double count = 0;
  if constexpr (std::is_integral_v<T>) {
    // The distance between any two integers fits their unsigned type.
    const auto distance = [](T a, T b) {
      return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
    };
    const uint64_t steps = first == limit ? 0 : (distance(first, limit) - 1) / distance(step, 0) + 1;
    count = static_cast<double>(steps);
  } else {
    count = std::ceil((limit - first) / step);
  }
  ALLOT_VALIDATE(count <= kMaxTensorBytes, "there are too many steps of {} from {} to {}", step, first, limit);
  return Shapes{{static_cast<int64_t>(count)}};
}

Result<Shapes> InferProgression(const NodeView& node) {
  const DataType type = node.input().type;
  ALLOT_TRY(CheckType(node.input(), "the first value", {kFloat32, kInt32, kInt64}));
  ALLOT_TRY(CheckOneTypeThroughout(node));
  if (type == kFloat32) return InferProgressionOf<float>(node);
  return type == kInt32 ? InferProgressionOf<int32_t>(node) : InferProgressionOf<int64_t>(node);
}

Result<Shapes> InferOneHot(const NodeView& node) {
  ALLOT_TRY(CheckIndexType(node.input(0), "the indices"));
  ALLOT_TRY(CheckOneType(node, {2, 3}));
  ALLOT_TRY(CheckScalar(node.input(2), "the value for a match"));
  ALLOT_TRY(CheckScalar(node.input(3), "the value elsewhere"));
  ALLOT_ASSIGN(const int64_t classes, ReadInteger(node.input(1), "the depth"));
  ALLOT_ASSIGN(const int axis, ResolveAxis(node.attrs<OneHotAttrs>().axis, node.input(0).rank() + 1));
  Shape shape = node.input(0).shape;
  shape.insert(shape.begin() + axis, classes);
  return Shapes{shape};
}

}  // namespace

OpDef Fill() {
  return {.name = "FILL",
          .inputs = {2},
          .steering = {0},
          .infer = InferFill,
          .precision = ByOutput,
          .movement = [](const NodeView&) { return Movement{.fills = true, .fill_input = 1}; }};
}

OpDef ZerosLike() {
  return {.name = "ZEROS_LIKE", .infer = InferLikeInput, .movement = [](const NodeView&) {
            return Movement{.fills = true};
          }};
}

OpDef Progression() { return {.name = "RANGE", .inputs = {3}, .steering = {0, 1, 2}, .infer = InferProgression}; }

OpDef OneHot() {
  return {.name = "ONE_HOT", .inputs = {4}, .steering = {1}, .infer = InferOneHot, .precision = ByOutput};
}

}  // namespace allot::ops
