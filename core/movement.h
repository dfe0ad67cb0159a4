// Operators that only move elements describe themselves as strided copies, so each delegate needs one kernel for
// them all: concatenation, padding, slices, transposes and the rest.
#pragma once

#include <vector>

#include "core/graph.h"
#include "core/loop_nest.h"

namespace allot {

struct Region {
  int input = 0;  // Positions among the node's inputs and outputs.
  int output = 0;
  int64_t from = 0;  // The first element in each.
  int64_t to = 0;
  LoopNest<2> loops;  // Strides in the input, then in the output. They may be zero or negative.

  // Copies a box of `sizes`.
  static LoopNest<2> Box(const Shape& sizes, const Shape& from_strides, const Shape& to_strides) {
    LoopNest<2> box;
    for (size_t axis = 0; axis < sizes.size(); ++axis) box.Nest(sizes[axis], {from_strides[axis], to_strides[axis]});
    return box;
  }
};

struct Movement {
  std::vector<Region> regions;  // No two write the same element.
  // What the regions leave of the output is the one element of input `fill_input`, or without it, a real zero.
  bool fills = false;
  int fill_input = kNoTensor;
  // An input that is quantized differently from the output has its codes converted, not copied: by Quantizer,
  // through their real values.
  bool requantizes = false;
};

}  // namespace allot
