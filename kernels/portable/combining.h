// Combines the elements of a region with those at its destination. Only the innermost loop knows the type and the
// function, so the kernels around it exist once.
#pragma once

#include "core/ops/stablehlo.h"

namespace allot::kernels {

class RegionCombiner {
 public:
  // ops::CheckCombiner must have passed.
  static Result<RegionCombiner> For(ops::Combiner combiner, DataType type);

  // to = combine(to, from) along `loops`, whose strides are in `from` and then in `to`. The offsets count elements.
  void operator()(const LoopNest<2>& loops, const std::byte* from, int64_t from_offset, std::byte* to,
                  int64_t to_offset) const;

  // The types that it has loops for.
  static constexpr PrecisionSet kPrecisions =
      kFloat | kQuantized | kIndices | kBoolean |
      PrecisionSet{Precision::kUInt16, Precision::kUInt32, Precision::kUInt64, Precision::kFloat64};

 private:
  using RowFunction = void (*)(ops::Combiner, const LoopNest<2>::Loop&, const std::byte*, std::byte*);

  RegionCombiner(ops::Combiner combiner, RowFunction row, size_t element_size)
      : combiner_(combiner), row_(row), element_size_(static_cast<int64_t>(element_size)) {}

  ops::Combiner combiner_;
  RowFunction row_;
  int64_t element_size_;
};

}  // namespace allot::kernels
