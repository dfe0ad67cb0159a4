#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/tensor.h"

namespace allot {

// Nested loops that walk N tensors at once, each with its own strides. Broadcasts, reductions, transposes and slices
// are all such walks. Neighbouring loops that can be one are merged, so the innermost is as long as it can be.
template <size_t N>
class LoopNest {
 public:
  using Offsets = std::array<int64_t, N>;  // In elements, one for each tensor.
  struct Loop {
    int64_t count;
    Offsets strides;
  };
  static constexpr int kMaxDepth = 2 * kMaxRank;

  // Adds a loop inside those so far.
  void Nest(int64_t count, const Offsets& strides) {
    if (count == 1) return;
    Loop& outer = loops_.back();
    bool continues = true;
    for (size_t i = 0; i < N; ++i) continues &= outer.strides[i] == count * strides[i];
    if (outer.count == 1 || continues) {
      outer = {outer.count * count, strides};
    } else {
      loops_.push_back({count, strides});
    }
  }

  // Outermost first, and never none.
  const std::vector<Loop>& loops() const { return loops_; }
  // The innermost loop.
  const Loop& row() const { return loops_.back(); }

  int64_t element_count() const {
    int64_t count = 1;
    for (const Loop& loop : loops_) count *= loop.count;
    return count;
  }

  // Calls visit(offsets) at the start of each run of the innermost loop.
  template <typename Visit>
  void ForEachRow(Visit&& visit) const {
    if (element_count() == 0) return;
    std::array<int64_t, kMaxDepth> counters{};
    Offsets offsets{};
    for (;;) {
      visit(offsets);
      int level = static_cast<int>(loops_.size()) - 2;
      for (; level >= 0 && ++counters[level] == loops_[level].count; --level) {
        counters[level] = 0;
        for (size_t i = 0; i < N; ++i) offsets[i] -= (loops_[level].count - 1) * loops_[level].strides[i];
      }
      if (level < 0) return;
      for (size_t i = 0; i < N; ++i) offsets[i] += loops_[level].strides[i];
    }
  }

 private:
  std::vector<Loop> loops_ = {{1, {}}};
};

// Walks `space` in row-major order. Each shape is aligned with it from the right, and stays put along the axes where
// its size is 1. So in the innermost loop every stride is 0 or 1.
template <size_t N>
LoopNest<N> BroadcastLoops(const Shape& space, const std::array<Shape, N>& shapes) {
  std::vector<typename LoopNest<N>::Offsets> strides(space.size());
  for (size_t i = 0; i < N; ++i) {
    int64_t stride = 1;
    for (size_t back = 1; back <= shapes[i].size(); ++back) {
      const int64_t size = shapes[i][shapes[i].size() - back];
      strides[space.size() - back][i] = size == 1 ? 0 : stride;
      stride *= size;
    }
  }
  LoopNest<N> nest;
  for (size_t axis = 0; axis < space.size(); ++axis) nest.Nest(space[axis], strides[axis]);
  return nest;
}

}  // namespace allot
