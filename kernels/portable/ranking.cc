// Operators that find where the largest or smallest values are.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/ops/detection.h"
#include "core/ops/reduction.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

template <typename T, typename Better>
int64_t FirstBest(const T* values, int64_t count, int64_t stride, Better better) {
  T best = values[0];
  int64_t position = 0;
  for (int64_t i = 1; i < count; ++i) {
    // Two selections and no branch, since which value wins is hard to predict.
    const bool wins = better(values[i * stride], best);
    position = wins ? i : position;
    best = wins ? values[i * stride] : best;
  }
  return position;
}

template <typename Better>
Result<Kernel> PrepareArgExtreme(const NodeView& node) {
  const Shape& shape = node.input().shape;
  const int axis = ops::ReducedAxes(node)[0];
  const int64_t outer = ElementCount(shape, 0, axis);
  const int64_t count = shape[axis];
  const int64_t inner = ElementCount(shape, axis + 1, shape.size());
  const bool wide = node.output().type == DataType::kInt64;
  return ForOrderedType(node.input().type, [&]<typename T>(T) {
    return MakeKernel([=](const Buffers& buffers) {
      buffers.parallel_for(outer, count * inner, [=](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          for (int64_t i = 0; i < inner; ++i) {
            const int64_t best = FirstBest(buffers.in<T>() + row * count * inner + i, count, inner, Better());
            if (wide) {
              buffers.out<int64_t>()[row * inner + i] = best;
            } else {
              buffers.out<int32_t>()[row * inner + i] = static_cast<int32_t>(best);
            }
          }
        }
      });
    });
  });
}

// A strict order even among NaNs, which come last; sorting needs one.
template <typename T>
bool RanksBefore(const T* values, int32_t a, int32_t b) {
  if (values[a] > values[b]) return true;
  if (values[a] < values[b]) return false;
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(values[a]) != std::isnan(values[b])) return std::isnan(values[b]);
  }
  return a < b;
}

Result<Kernel> PrepareTopK(const NodeView& node) {
  const int64_t depth = node.input().shape.back();
  const int64_t k = node.output().shape.back();
  const int64_t rows = k == 0 ? 0 : node.output().element_count() / k;
  return ForOrderedType(node.input().type, [&]<typename T>(T) {
    const auto run = [=, write = IndexWriter(node.output(1))](const Buffers& buffers) {
      auto* order = reinterpret_cast<int32_t*>(buffers.scratch);
      for (int64_t row = 0; row < rows; ++row) {
        const T* values = buffers.in<T>() + row * depth;
        std::iota(order, order + depth, 0);
        std::partial_sort(order, order + k, order + depth,
                          [values](int32_t a, int32_t b) { return RanksBefore(values, a, b); });
        for (int64_t i = 0; i < k; ++i) {
          buffers.out<T>(0)[row * k + i] = values[order[i]];
          write(buffers.outputs[1], row * k + i, order[i]);
        }
      }
    };
    return MakeKernel(run, depth * sizeof(int32_t));
  });
}

}  // namespace

constexpr PrecisionSet kOrdered = kFloat | kQuantized | kIndices;
ALLOT_OPERATOR("ARG_MAX", {ops::ArgExtreme(name), kOrdered | kBoolean, PrepareArgExtreme<std::greater<>>});
ALLOT_OPERATOR("ARG_MIN", {ops::ArgExtreme(name), kOrdered | kBoolean, PrepareArgExtreme<std::less<>>});
ALLOT_OPERATOR("TOPK_V2", {ops::TopK(), kOrdered, PrepareTopK});

}  // namespace allot::kernels
