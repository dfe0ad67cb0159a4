// Strided copies.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/loop_nest.h"

namespace allot::kernels::simd {

// Steps are in bytes. It is quick for short rows too.
void CopyRows(const std::byte* from, int64_t from_step, std::byte* to, int64_t to_step, int64_t rows, int64_t bytes);

// Calls visit(offsets, count) for each run of the innermost loop within the turns [begin, end) of them all.
template <size_t N, typename Visit>
void ForEachRun(std::span<const typename LoopNest<N>::Loop> loops, int64_t begin, int64_t end, const Visit& visit) {
  std::array<int64_t, LoopNest<N>::kMaxDepth> counters;
  typename LoopNest<N>::Offsets offsets{};
  const auto advance = [&](size_t level, int64_t turns) {
    counters[level] += turns;
    for (size_t i = 0; i < N; ++i) offsets[i] += turns * loops[level].strides[i];
  };
  const size_t inner = loops.size() - 1;
  int64_t outer_turns = begin;
  for (size_t level = loops.size(); level-- > 0; outer_turns /= loops[level].count) {
    counters[level] = 0;
    advance(level, outer_turns % loops[level].count);
  }
  while (begin < end) {
    const int64_t count = std::min(end - begin, loops[inner].count - counters[inner]);
    visit(offsets, count);
    begin += count;
    advance(inner, count);
    for (size_t level = inner; level > 0 && counters[level] == loops[level].count; --level) {
      advance(level, -loops[level].count);
      advance(level - 1, 1);
    }
  }
}

}  // namespace allot::kernels::simd
