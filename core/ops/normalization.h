// Operators that scale the values along the last axis by a statistic of them.
#pragma once

#include "core/operator.h"

namespace allot::ops {

struct SoftmaxAttrs {
  float beta = 1;
};

// An int8 input may give int16 probabilities; otherwise the type stays.
OpDef Softmax();
OpDef LogSoftmax();

// Divides by the Euclidean length.
OpDef L2Normalization();

// Divides by (bias + alpha * the sum of squares within `radius` channels) ^ beta.
struct LocalResponseAttrs {
  int64_t radius = 0;
  float bias = 0;
  float alpha = 0;
  float beta = 0;
};
OpDef LocalResponseNormalization();

}  // namespace allot::ops
