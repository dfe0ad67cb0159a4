// Operators that scale the values along the last axis by a statistic of them.
#pragma once

#include "core/operator.h"

namespace allot::ops {

struct SoftmaxAttrs {
  float beta = 1;
};

// An int8 input may give int16 probabilities; otherwise the type stays.
OpDef Softmax();

}  // namespace allot::ops
