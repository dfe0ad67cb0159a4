// The order of a segment's work, and how its tensors are stored. It needs no device.
#pragma once

#include <vector>

#include "core/graph.h"
#include "core/memory_planner.h"

namespace allot::opencl {

struct Schedule {
  // With `halves`, the float32 results that stay in the segment are stored as fp16.
  Schedule(const Graph& segment, bool halves);

  const Graph& graph;
  bool allows_halves;
  // Each is a node and the elementwise nodes that its kernel applies too. A reshape that moves nothing is in none.
  std::vector<std::vector<const Node*>> chains;

  // These have an entry for each tensor.
  std::vector<DataType> stored_as;
  std::vector<int> owners;    // Whose memory it has: its own, or that of the tensor that it is a reshape of.
  std::vector<Block> blocks;  // Empty for constants, for the segment's inputs and outputs, and within chains.
};

}  // namespace allot::opencl
