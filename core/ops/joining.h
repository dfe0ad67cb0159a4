// Operators that join tensors along an axis, and their inverses.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// Of CONCATENATION, PACK and UNPACK. It may count from the end.
struct AxisAttrs {
  int axis = 0;
};

OpDef Concatenation();
// Inputs: the axis, then the data, which is cut into equal parts.
OpDef Split();
// Inputs: the data, the sizes of the parts (one may be -1), the axis.
OpDef SplitV();

// These add and remove the axis.
OpDef Pack();
OpDef Unpack();

}  // namespace allot::ops
