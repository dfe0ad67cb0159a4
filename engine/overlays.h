#pragma once

#include <span>
#include <vector>

#include "core/memory_planner.h"
#include "core/relabelling.h"

namespace allot {

// Tensors that lie within others, so that the moves between them need not run.
class Overlays {
 public:
  // `blocks` has one for each tensor. That of a part is emptied, and that of its whole lasts as long as either did.
  Overlays(const Graph& graph, std::span<Block> blocks);

  // Takes the node's overlays if it can take all, and returns whether it did. Nodes must come in the order of the run.
  bool Take(const Node& node);
  // Gives each part its offset, from that of its whole.
  void Place(std::span<size_t> offsets);

 private:
  struct Home {
    int tensor;
    size_t offset = 0;
  };

  // The outermost tensor that this one lies within, which may be itself.
  Home HomeOf(int tensor);

  const Graph& graph_;
  std::span<Block> blocks_;
  std::vector<Home> homes_;
  std::vector<bool> is_external_;  // The caller has views of these, so they keep memory of their own.
};

}  // namespace allot
