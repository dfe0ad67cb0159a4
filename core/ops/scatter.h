// Operators that send slices to the places that indices name. The indices are checked at run time.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// Inputs: indices whose last axis holds coordinates, a slice for each, the output's shape. Slices for one place add up.
OpDef ScatterNd();

// Inputs: coordinates [count, rank] (or fewer axes, for a vector), the output's shape, a value for each or one for all,
// and the value elsewhere.
OpDef SparseToDense();

// Inputs: the data, and the ascending segment of each row.
OpDef SegmentSum();
// Inputs: the data, segments in the shape of its first axes, and how many there are. A negative segment is none.
OpDef UnsortedSegments(std::string name);

}  // namespace allot::ops
