// Moves that need no copy, if their tensors are given the right places in memory.
#pragma once

#include "core/graph.h"
#include "core/timing.h"

namespace allot {

// The tensor `part` has the very bytes that `whole` has from `offset` on, which is a multiple of kAlignment.
struct Overlay {
  int part;
  int whole;
  size_t offset;
};

// Those that together leave the node nothing to do, or none. The parts are the outputs of a reshape, a split or a
// slice, or the inputs of a concatenation, where each is one run of the whole.
std::vector<Overlay> OverlaysOf(const NodeView& node);

// What a delegate that works in the arena expects such a node to take.
inline constexpr NodeTime kOverlaidTime = {0.01};

// Whether the node's output has the very bytes of its first input, as after a reshape.
bool OnlyRelabels(const NodeView& node);

}  // namespace allot
