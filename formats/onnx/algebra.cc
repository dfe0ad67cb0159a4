#include "formats/onnx/algebra.h"

#include <algorithm>

#include "core/ops/checks.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/joining.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/reduction.h"
#include "core/ops/slicing.h"

namespace allot::onnx {
namespace {

using enum DataType;

// Applies an operator whose result is in the order of its operands of the highest rank.
Value ApplyAligned(std::string_view type, const Values& operands, std::any attributes, DataType result) {
  const Value value = Apply(type, operands, std::move(attributes), result);
  const Value& widest = *std::ranges::max_element(operands, {}, &Value::rank);
  value.builder().graph.tensors[value.tensor()].file_axes = widest.order();
  return {value.builder(), value.tensor(), widest.order()};
}

// With its matrices in the last two axes, either way round, and whether they are transposed there.
std::pair<Value, bool> AsMatrices(const Value& value, bool may_be_transposed) {
  Shape swapped = Sequence(value.rank());
  std::swap(swapped.end()[-1], swapped.end()[-2]);
  const bool transposed = may_be_transposed && value.order().back() == swapped.back();
  const Value stored = transposed ? value.In(swapped) : value.Plain();
  return {Value(value.builder(), stored.tensor()), transposed};
}

}  // namespace

int ResolveAxis(int64_t axis, int rank) { return Take(ops::ResolveAxis(axis, rank)); }

Value OfRank(const Value& value, int rank) {
  Shape shape = value.shape();
  shape.insert(shape.begin(), std::max(0, rank - value.rank()), 1);
  return value.Reshaped(shape);
}

Values Aligned(Values operands) {
  const auto is_plain = [](const Value& value) { return std::ranges::is_sorted(value.order()); };
  const int rank = std::ranges::max_element(operands, {}, &Value::rank)->rank();
  const Value leader = *std::ranges::max_element(operands, {}, [&](const Value& value) {
    return std::tuple(!value.is_constant(), value.count(), value.rank(), !is_plain(value));
  });
  const Shape order = is_plain(leader) ? Sequence(rank) : OfRank(leader, rank).order();
  for (Value& operand : operands) {
    if (std::ranges::is_sorted(order)) {
      operand = operand.Plain();
    } else if (operand.count() != 1 || operand.rank() == rank) {
      operand = OfRank(operand, rank).In(order);
    }
  }
  return operands;
}

Value Widened(const Value& value) {
  const DataType type = value.type();
  if (type == kInt8 || type == kUInt8 || type == kInt16 || type == kUInt16 || type == kBool) return value.Cast(kInt32);
  return type == kUInt32 ? value.Cast(kInt64) : value;
}

Value Binary(std::string_view type, const Value& a, const Value& b) {
  Require(a.type() == b.type(), "its operands are {} and {}", Name(a.type()), Name(b.type()));
  Take(ops::BroadcastShapes(a.shape(), b.shape()));
  const bool is_logical = type.starts_with("LOGICAL");
  const bool has_activation = type == "ADD" || type == "SUB" || type == "MUL" || type == "DIV";
  const Values operands = Aligned(is_logical ? Values{a, b} : Values{Widened(a), Widened(b)});
  return ApplyAligned(type, operands, has_activation ? std::any(ops::ArithmeticAttrs()) : std::any(),
                      operands[0].type())
      .Cast(a.type());
}

Value Compare(std::string_view type, const Value& a, const Value& b) {
  return ApplyAligned(type, Aligned({Widened(a), Widened(b)}), {}, kBool);
}

Value Select(const Value& condition, const Value& a, const Value& b) {
  return ApplyAligned("SELECT_V2", Aligned({condition, a, b}), {}, a.type());
}

Value Unary(std::string_view type, const Value& x) { return Apply(type, {Widened(x)}).Cast(x.type()); }

Value Reduce(std::string_view type, const Value& x, const Shape& axes) {
  if (axes.empty()) return x;
  Shape stored;
  for (const int64_t axis : axes) stored.push_back(x.StoredAxis(ResolveAxis(axis, x.rank())));
  std::ranges::sort(stored);
  const bool is_logical = type == "REDUCE_ALL" || type == "REDUCE_ANY";
  return Apply(type, {is_logical ? x : Widened(x), x.builder().Ints(stored)}, ops::ReduceAttrs{true}).Cast(x.type());
}

Value Softmax(const Value& x, int axis) { return Apply("SOFTMAX", {x.WithLast(axis)}, ops::SoftmaxAttrs()); }

Value MatMul(const Value& a, const Value& b, const Value& bias) {
  Require(a.size(-1) == b.size(b.rank() == 1 ? 0 : -2), "{} cannot be multiplied by {}", ToString(a.shape()),
          ToString(b.shape()));
  if (a.type() != kFloat32) Refuse("there is no {} kernel for it", Name(a.type()));
  if (a.rank() == 1 || b.rank() == 1) {  // A vector is a matrix whose added axis is dropped again.
    const Value product = MatMul(OfRank(a, 2), b.rank() == 1 ? b.Reshaped({b.count(), 1}) : b);
    Shape shape = product.shape();
    if (a.rank() == 1) shape.erase(shape.end() - 2);
    if (b.rank() == 1) shape.pop_back();
    return bias ? product.Reshaped(shape) + bias : product.Reshaped(shape);
  }
  if (b.rank() == 2 && b.is_weights() && b.count() > 0) {
    const bool has_bias =
        bias && bias.is_constant() && bias.count() == b.size(1) && bias.rank() > 0 && bias.size(-1) == b.size(1);
    const Value product = Apply(
        "FULLY_CONNECTED", {a.WithLast(a.rank() - 1), b.In({1, 0}), has_bias ? bias.Reshaped({b.size(1)}) : Value()},
        ops::FullyConnectedAttrs{.keep_dims = a.rank() > 2});
    return bias && !has_bias ? product + bias : product;
  }
  const auto [right, transposed] = AsMatrices(b, true);
  const Value product =
      Apply("BATCH_MATMUL", {AsMatrices(a, false).first, right}, ops::BatchMatMulAttrs{.transpose_right = transposed});
  return bias ? product + bias : product;
}

Value Slice(const Value& x, int axis, int64_t begin, int64_t count, int64_t step) {
  if (count == x.size(axis) && step == 1) return x;
  Builder& builder = x.builder();
  const int along = x.StoredAxis(axis);
  Shape begins(x.rank());
  Shape sizes = x.stored().shape;
  begins[along] = count == 0 ? 0 : begin;
  if (step == 1 || count <= 1) {
    sizes[along] = count;
    return Apply("SLICE", {x, builder.Ints(begins), builder.Ints(sizes)});
  }
  Shape steps(x.rank(), 1);
  steps[along] = step;
  sizes[along] = begin + (count - 1) * step + (step > 0 ? 1 : -1);
  return Apply("STRIDED_SLICE", {x, builder.Ints(begins), builder.Ints(sizes), builder.Ints(steps)},
               ops::StridedSliceAttrs{.end_mask = sizes[along] < 0 ? 1U << along : 0});
}

Value Concat(Values parts, int axis) {
  const Value first = parts[0];
  // Exporters join empty lists of any rank to others.
  std::erase_if(parts,
                [&](const Value& part) { return part.count() == 0 && (part.rank() <= axis || part.size(axis) == 0); });
  if (parts.size() <= 1) return parts.empty() ? first : parts[0];
  const Shape order = std::ranges::max_element(parts, {}, [](const Value& part) {
                        return std::pair(!part.is_constant(), part.count());
                      })->order();
  for (Value& part : parts) part = part.In(order);
  return Apply("CONCATENATION", parts, ops::AxisAttrs{parts[0].StoredAxis(axis)});
}

Value Pad(const Value& x, const Shape& margins, const Value& fill) {
  if (margins == Shape(margins.size())) return x;
  Shape stored;
  for (const int64_t axis : x.order()) stored.insert(stored.end(), {margins[2 * axis], margins[2 * axis + 1]});
  const Value list = x.builder().Ints(stored, {x.rank(), 2});
  if (!fill || (fill.Scalar() == 0 && x.stored().quantization.empty())) return Apply("PAD", {x, list});
  return Apply("PADV2", {x, list, fill.Reshaped({}).Relabelled(Quantization(x.stored().quantization))});
}

Value Broadcast(const Value& x, const Shape& shape) {
  const Shape to = Take(ops::BroadcastShapes(x.shape(), shape));
  const Value source = OfRank(x, static_cast<int>(to.size()));
  if (source.shape() == to) return source;
  Shape stored;
  for (const int64_t axis : source.order()) stored.push_back(to[axis]);
  return Apply("BROADCAST_TO", {source, x.builder().Ints(stored)});
}

Value Take(const Value& x, int axis, const Shape& positions) {
  const bool is_run =
      std::ranges::adjacent_find(positions, [](int64_t a, int64_t b) { return b != a + 1; }) == positions.end();
  if (is_run) return Slice(x, axis, positions.empty() ? 0 : positions[0], std::ssize(positions));
  return Apply("GATHER", {x, x.builder().Ints(positions)}, ops::GatherAttrs{x.StoredAxis(axis)});
}

Value Along(const Value& list, int axis, int rank) {
  Shape shape(rank, 1);
  shape[ResolveAxis(axis, rank)] = list.count();
  return list.Reshaped(shape);
}

Value Unwrapped(const Value& indices, const Value& size) {
  return Select(Compare("LESS", indices, indices.Like(0)), indices + size.Cast(indices.type()), indices);
}

}  // namespace allot::onnx
