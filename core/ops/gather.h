// Inputs: the data, and indices into it, which are checked at run time.
#pragma once

#include "core/operator.h"

namespace allot::ops {

struct GatherAttrs {
  int axis = 0;
  int batch_dims = 0;  // Leading axes that data and indices share.
};

OpDef Gather();
// The attributes, with negative values resolved.
GatherAttrs GatherAxes(const NodeView& node);

// The last axis of the indices holds coordinates along the first axes of the data.
OpDef GatherNd();

}  // namespace allot::ops
