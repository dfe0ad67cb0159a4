// Operators that spread elements apart, or sort them by their place within a block.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// Inputs: data [batch, spatial axes..., others...], the block's size along each spatial axis, and margins as
// [spatial axes, 2]. The first pads by the margins and makes a batch of each place in the block; the second undoes
// that.
OpDef SpaceToBatch();
OpDef BatchToSpace();

// Inputs: the data, how far apart its elements end up along each axis, and the value between them.
OpDef Dilate();

}  // namespace allot::ops
