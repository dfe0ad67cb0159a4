// A squeeze-and-excite block as one step. Each tile of the depthwise layer before it is summed while it is in the
// cache, so the mean never reads the tensor. The gate has to wait for the last tile, and then scales each tile on its
// way into the projection.
#pragma once

#include "kernels/simd/tiling.h"

namespace allot::kernels::simd {

// The chains between which it lies, and their parts of the nodes.
struct Excitation {
  Chain front;  // It ends in a depthwise convolution and its stages.
  const Node* mean;
  std::vector<Chain> gate;
  Chain back;  // It begins with the product of the front's result and the gate.
};

std::optional<Excitation> MatchExcitation(const Graph& graph, Chain nodes);

Result<Kernel> PrepareExcitation(const Graph& graph, const Excitation& block, const Target& target);

}  // namespace allot::kernels::simd
