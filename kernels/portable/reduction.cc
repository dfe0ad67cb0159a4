#include "core/ops/reduction.h"

#include <algorithm>
#include <functional>
#include <limits>

#include "core/loop_nest.h"
#include "core/quantization.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/fixed_point.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/wrapping.h"

namespace allot::kernels {
namespace {

// Folds each input element into the partial result of its output, which waits in scratch memory until `finish`.
template <typename T, typename Partial, typename Fold, typename Finish>
Kernel Reducing(const NodeView& node, Partial start, Fold fold, Finish finish) {
  const Shape& shape = node.input().shape;
  const int64_t outputs = node.output().element_count();
  const auto run = [=, loops = BroadcastLoops<2>(shape, {shape, ops::KeptShape(node)})](const Buffers& buffers) {
    auto* partials = reinterpret_cast<Partial*>(buffers.scratch);
    std::fill_n(partials, outputs, start);
    const int64_t count = loops.row().count;
    loops.ForEachRow([&](const auto& offsets) {
      const T* input = buffers.in<T>() + offsets[0];
      Partial* partial = partials + offsets[1];
      if (loops.row().strides[1] == 0) {
        Partial folded = *partial;
        for (int64_t i = 0; i < count; ++i) folded = fold(folded, input[i]);
        *partial = folded;
      } else {
        for (int64_t i = 0; i < count; ++i) partial[i] = fold(partial[i], input[i]);
      }
    });
    for (int64_t i = 0; i < outputs; ++i) buffers.out<T>()[i] = static_cast<T>(finish(partials[i]));
  };
  return MakeKernel(run, outputs * sizeof(Partial));
}

// Sums and products are kept wider than their terms.
template <typename T>
using Wide = std::conditional_t<std::is_integral_v<T>, int64_t, double>;

int64_t TermCount(const NodeView& node) {
  int64_t count = 1;
  for (const int axis : ops::ReducedAxes(node)) count *= node.input().shape[axis];
  return count;
}

Result<Kernel> PrepareSum(const NodeView& node, bool averages) {
  const int64_t terms = TermCount(node);
  const int64_t divisor = averages ? std::max<int64_t>(terms, 1) : 1;
  return ForOrderedType(node.input().type, [&]<typename T>(T) {
    const auto add = [](Wide<T> sum, T value) { return Plus<Wide<T>>(sum, value); };
    if constexpr (sizeof(T) > 2) {
      // The mean of no floats is NaN.
      const auto count = static_cast<Wide<T>>(averages && std::is_floating_point_v<T> ? terms : divisor);
      return Reducing<T>(node, Wide<T>{0}, add, [count](Wide<T> sum) { return sum / count; });
    } else {
      const Quantizer in(node.input());
      const Quantizer out(node.output());
      const auto multiplier = Multiplier::From(double{in.scale} / out.scale / static_cast<double>(divisor));
      return Reducing<T>(node, -terms * in.zero_point, add, [=](int64_t sum) {
        return out.codes.Clamp(multiplier.ApplyRoundingOnce(sum) + out.zero_point);
      });
    }
  });
}

Result<Kernel> PrepareProduct(const NodeView& node) {
  return ForType<float, int32_t, int64_t>(node.input().type, [&]<typename T>(T) {
    return Reducing<T>(
        node, Wide<T>{1}, [](Wide<T> product, T value) { return Times<Wide<T>>(product, value); }, std::identity());
  });
}

// Codes keep their meaning, as in pools.
template <bool Largest>
Result<Kernel> PrepareExtreme(const NodeView& node) {
  return ForOrderedType(node.input().type, [&]<typename T>(T) {
    using Limits = std::numeric_limits<T>;
    constexpr T kHighest = Limits::has_infinity ? Limits::infinity() : Limits::max();
    constexpr T kLowest = Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
    const auto choose = [](T best, T value) { return Largest ? std::max(best, value) : std::min(best, value); };
    return Reducing<T>(node, Largest ? kLowest : kHighest, choose, std::identity());
  });
}

template <bool All>
Result<Kernel> PrepareLogical(const NodeView& node) {
  return Reducing<uint8_t>(
      node, All, [](bool so_far, uint8_t value) { return All ? so_far && value : so_far || value; }, std::identity());
}

Result<Kernel> PrepareCumsum(const NodeView& node) {
  const auto& attrs = node.attrs<ops::CumsumAttrs>();
  const Shape& shape = node.input().shape;
  const int axis = ops::ReducedAxes(node)[0];
  const int64_t outer = ElementCount(shape, 0, axis);
  const int64_t length = shape[axis];
  const int64_t inner = ElementCount(shape, axis + 1, shape.size());
  return ForType<float, int32_t, int64_t>(node.input().type, [&]<typename T>(T) {
    return MakeKernel([=](const Buffers& buffers) {
      for (int64_t line = 0; line < outer * inner; ++line) {
        const int64_t start = line / inner * length * inner + line % inner;
        T sum = 0;
        for (int64_t step = 0; step < length; ++step) {
          const int64_t i = start + (attrs.reverse ? length - 1 - step : step) * inner;
          const T before = std::exchange(sum, Plus(sum, buffers.in<T>()[i]));
          buffers.out<T>()[i] = attrs.exclusive ? before : sum;
        }
      }
    });
  });
}

}  // namespace

constexpr PrecisionSet kNumbers = kFloat | kQuantized | kIndices;
ALLOT_OPERATOR("MEAN", {ops::Reduction(name), kNumbers, [](const NodeView& node) { return PrepareSum(node, true); }});
ALLOT_OPERATOR("SUM", {ops::Reduction(name), kNumbers, [](const NodeView& node) { return PrepareSum(node, false); }});
ALLOT_OPERATOR("REDUCE_PROD", {ops::Reduction(name), kFloat | kIndices, PrepareProduct});
ALLOT_OPERATOR("REDUCE_MAX", {ops::Reduction(name), kNumbers, PrepareExtreme<true>});
ALLOT_OPERATOR("REDUCE_MIN", {ops::Reduction(name), kNumbers, PrepareExtreme<false>});
ALLOT_OPERATOR("REDUCE_ALL", {ops::Reduction(name), kBoolean, PrepareLogical<true>});
ALLOT_OPERATOR("REDUCE_ANY", {ops::Reduction(name), kBoolean, PrepareLogical<false>});
ALLOT_OPERATOR("CUMSUM", {ops::Cumsum(), kFloat | kIndices, PrepareCumsum});

}  // namespace allot::kernels
