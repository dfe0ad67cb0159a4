// Operators of ONNX that take or change single elements by index. A negative index counts from the end, and all are
// checked at run time.
#pragma once

#include "core/operator.h"
#include "core/ops/stablehlo.h"

namespace allot::ops {

struct ElementsAttrs {
  int axis = 0;  // Not negative.
  Combiner combiner = Combiner::kReplace;
};

// Inputs: the data, and indices of the same rank. Each takes the element at its own position, but for `axis`.
OpDef GatherElements();
// The reverse, into a copy of the data. A third input has a value for each index.
OpDef ScatterElements();
// ScatterND. Inputs: the data, indices whose last axis holds coordinates along its first axes, and a slice for each.
OpDef UpdateNd();

}  // namespace allot::ops
