// Operators that collapse axes. Inputs: the data, and the axes.
#pragma once

#include "core/operator.h"

namespace allot::ops {

struct ReduceAttrs {
  bool keep_dims = false;
};

OpDef Reduction(std::string name);
// Ascending, and without repeats.
std::vector<int> ReducedAxes(const NodeView& node);
// The input's shape with 1 along the reduced axes.
Shape KeptShape(const NodeView& node);

// ARG_MAX and ARG_MIN take one axis, and give the first position of the extreme as int32 or int64.
OpDef ArgExtreme(std::string name);

// The running sum along one axis, which stays.
struct CumsumAttrs {
  bool exclusive = false;  // Each sum leaves out the element in its own place.
  bool reverse = false;
};
OpDef Cumsum();

}  // namespace allot::ops
