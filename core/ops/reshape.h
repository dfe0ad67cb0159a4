// Operators that give the same elements another shape, and those that ask for a shape.
#pragma once

#include "core/operator.h"

namespace allot::ops {

struct ReshapeAttrs {
  Shape new_shape;  // Counts only when the second input is absent or no list of integers.
};

struct SqueezeAttrs {
  std::vector<int64_t> axes;  // None means all of size 1.
};

OpDef Reshape();
OpDef Squeeze();
// Inputs: the data, and where the new axis goes.
OpDef ExpandDims();

// SHAPE and RANK. They fold away unless the input is dynamic.
OpDef ShapeOf();
OpDef RankOf();
// The shape that two shapes, given as lists, broadcast to.
OpDef BroadcastArgs();

}  // namespace allot::ops
