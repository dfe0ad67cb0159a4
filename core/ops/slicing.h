#pragma once

#include "core/operator.h"

namespace allot::ops {

// Bit i of a mask is about entry i of begin, end and strides, as in TensorFlow.
struct StridedSliceAttrs {
  uint32_t begin_mask = 0;
  uint32_t end_mask = 0;
  uint32_t ellipsis_mask = 0;
  uint32_t new_axis_mask = 0;
  uint32_t shrink_axis_mask = 0;
  bool end_is_offset = false;  // `end` counts from `begin`.
};

// Inputs: the data, begin, size (-1 for all the rest).
OpDef Slice();
// Inputs: the data, begin, end, strides.
OpDef StridedSlice();

// What either operator takes along one axis of its input.
struct SliceAxis {
  int64_t begin;
  int64_t count;
  int64_t step;
};
std::vector<SliceAxis> SliceAxes(const NodeView& node);

}  // namespace allot::ops
