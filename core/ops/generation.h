// Operators that make a tensor from a description of it.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// Inputs: the shape, and one value.
OpDef Fill();
OpDef ZerosLike();
// RANGE. Inputs: the first value, the limit, the step.
OpDef Progression();

struct OneHotAttrs {
  int axis = -1;  // Of the output, along which the classes lie.
};
// Inputs: indices, the number of classes, the value for a match, the value elsewhere. An index out of range matches
// nothing.
OpDef OneHot();

}  // namespace allot::ops
