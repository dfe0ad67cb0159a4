// Operators whose output is as large as what they find. Their one input steers, so the search is part of inference.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// The coordinates of the elements that are not zero, as int64 [count, rank].
OpDef Where();
// The positions of those elements in row-major order.
Result<std::vector<int32_t>> FindNonzero(const Tensor& constant);

// Outputs: a vector's distinct values in order of appearance, and for each element which of them it is.
OpDef Unique();
struct Distinct {
  std::vector<int32_t> firsts;  // Where each value first appears.
  std::vector<int32_t> ranks;   // For each element, an index into `firsts`.
};
Result<Distinct> FindDistinct(const Tensor& constant);

}  // namespace allot::ops
