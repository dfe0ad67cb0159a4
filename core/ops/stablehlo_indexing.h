// StableHLO's gather and scatter. Both pair windows of an operand, whose corners the indices give, with a tensor that
// holds those windows side by side: the output of the one, and the updates of the other.
#pragma once

#include "core/ops/stablehlo.h"

namespace allot::ops {

struct IndexingAttrs {
  Shape window_axes;     // The axes of the windows' tensor that run along a window. The others count windows.
  Shape collapsed_axes;  // The operand's axes that have no such counterpart, because windows are 1 wide there.
  Shape indexed_axes;    // The operand's axis for each coordinate of a corner. Along the others, windows begin at 0.
  int64_t coordinate_axis = 0;  // Of the indices. If it is their rank, each index is one coordinate.

  Shape window;                            // Only for gather: the size along each of the operand's axes.
  Combiner combiner = Combiner::kReplace;  // Only for scatter.
};

// Inputs: the operand and the indices. A window that reaches outside the operand is moved back in.
OpDef StablehloGather();
// Inputs: the operand, the indices and the updates. What falls outside the operand is dropped.
OpDef StablehloScatter();

// The attributes and shapes, as strides.
struct IndexedWindows {
  LoopNest<2> corners;        // Over the windows. Strides in the indices, then in the windows' tensor.
  int64_t coordinate_stride;  // In the indices.
  Shape sizes;                // Of a window, along each of the operand's axes.
  Shape strides;              // In the windows' tensor, along the same axes.
};
IndexedWindows LayOutWindows(const NodeView& node, const Shape& windows);

}  // namespace allot::ops
