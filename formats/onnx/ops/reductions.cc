#include <algorithm>
#include <limits>

#include "core/ops/reduction.h"
#include "formats/onnx/lowering.h"

namespace allot::onnx {
namespace {

using enum DataType;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// `reduced` has the axes, with the size 1.
Value KeptOrDropped(const Call& call, const Value& reduced, const Shape& axes) {
  if (call.Int("keepdims", 1) != 0) return reduced;
  Shape shape = reduced.shape();
  for (const int64_t axis : axes) shape[ResolveAxis(axis, reduced.rank())] = -1;
  std::erase(shape, -1);
  return reduced.Reshaped(shape);
}

Lowering Reduction(Value (*reduce)(const Value&, const Shape& axes)) {
  return {[reduce](const Call& call) {
            Shape axes = call.Ints("axes", 1);
            if (axes.empty() && call.Int("noop_with_empty_axes", 0) == 0) axes = Sequence(call.in().rank());
            return KeptOrDropped(call, reduce(call.in(), axes), axes);
          },
          {1}};
}

template <bool Largest>
Value Extreme(const Value& x, const Shape& axes) {
  if (x.type() == kBool) return Reduce(Largest ? "REDUCE_ANY" : "REDUCE_ALL", x, axes);
  const Value extreme = Reduce(Largest ? "REDUCE_MAX" : "REDUCE_MIN", x, axes);
  return x.count() > 0 || x.type() != kFloat32 ? extreme
                                               : Broadcast(x.Like(Largest ? -kInfinity : kInfinity), extreme.shape());
}

Value LogSumExp(const Value& x, const Shape& axes) {
  const Value largest = Max(Extreme<true>(x, axes), x.Like(std::numeric_limits<float>::lowest()));
  return Unary("LOG", Reduce("SUM", Unary("EXP", x - largest), axes)) + largest;
}

Results FindExtreme(const Call& call) {
  const int axis = call.Axis(0);
  const int64_t size = call.in().size(axis);
  const bool from_end = call.Int("select_last_index", 0) != 0;
  const Value x = Widened(from_end ? Slice(call.in(), axis, size - 1, size, -1) : call.in());
  const Value stored(call.builder, x.tensor());
  const Value found = Apply(call.node.type == "ArgMax" ? "ARG_MAX" : "ARG_MIN",
                            {stored, call.builder.Ints({x.StoredAxis(axis)}, {})}, {}, kInt64);
  Shape kept = stored.shape();
  kept[x.StoredAxis(axis)] = 1;
  const Value positions(call.builder, found.Reshaped(kept).tensor(), x.order());
  return KeptOrDropped(call, from_end ? positions.Like(static_cast<double>(size - 1)) - positions : positions, {axis});
}

Results TopK(const Call& call) {
  const Shape k = call.Ints("k", 1);
  Require(k.size() == 1, "k must be one number");
  const double sign = call.Int("largest", 1) != 0 ? 1 : -1;
  const Value x = Widened(call.in().WithLast(call.Axis(-1))) * sign;
  const Values top =
      call.builder.Apply("TOPK_V2", {x, call.builder.Ints(k, {})}, {}, {{.type = x.type()}, {.type = kInt32}});
  return {(top[0] * sign).Cast(call.in().type()), top[1].Cast(kInt64)};
}

Results CumulativeSum(const Call& call) {
  const Value x = Widened(call.in());
  const int axis = ResolveAxis(call.in(1).Reshaped({}).Integers()[0], x.rank());
  return Apply("CUMSUM", {x, call.builder.Ints({x.StoredAxis(axis)}, {})},
               ops::CumsumAttrs{call.Int("exclusive", 0) != 0, call.Int("reverse", 0) != 0})
      .Cast(call.in().type());
}

}  // namespace

void AddReductions(Lowerings& table) {
  using Axes = const Shape&;
  table["ArgMax"] = table["ArgMin"] = {FindExtreme, {}, Always<kInt64>};
  table["CumSum"] = {CumulativeSum, {1}};
  table["ReduceL1"] = Reduction([](const Value& x, Axes axes) { return Reduce("SUM", Unary("ABS", x), axes); });
  table["ReduceL2"] = Reduction([](const Value& x, Axes axes) { return Unary("SQRT", Reduce("SUM", x * x, axes)); });
  table["ReduceLogSum"] = Reduction([](const Value& x, Axes axes) { return Unary("LOG", Reduce("SUM", x, axes)); });
  table["ReduceLogSumExp"] = Reduction(LogSumExp);
  table["ReduceMax"] = Reduction(Extreme<true>);
  table["ReduceMean"] = Reduction([](const Value& x, Axes axes) { return Reduce("MEAN", x, axes); });
  table["ReduceMin"] = Reduction(Extreme<false>);
  table["ReduceProd"] = Reduction([](const Value& x, Axes axes) { return Reduce("REDUCE_PROD", x, axes); });
  table["ReduceSum"] = Reduction([](const Value& x, Axes axes) { return Reduce("SUM", x, axes); });
  table["ReduceSumSquare"] = Reduction([](const Value& x, Axes axes) { return Reduce("SUM", x * x, axes); });
  table["TopK"] = {TopK, {1}, [](const Call& call, size_t output) { return output == 0 ? call.in().type() : kInt64; }};
}

}  // namespace allot::onnx
