// Operators that reorder or repeat the elements of their first input.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// Second input: for each axis of the output, that of the input.
OpDef Transpose();
// The same with negative axes resolved.
std::vector<int> Permutation(const NodeView& node);

// Second input: the axes to reverse.
OpDef Reverse();
// Second input: how often to repeat along each axis.
OpDef Tile();
// Second input: the output's shape.
OpDef BroadcastTo();

struct BlockAttrs {
  int64_t block_size = 1;
};
OpDef DepthToSpace();
OpDef SpaceToDepth();

}  // namespace allot::ops
