// Which chains run in one step. A chain is up to three links, each a layer with the stages that work on its result:
//
// - any one link, or only stages;
// - a convolution and then a depthwise one, which runs a block of channels at a time;
// - either of those and then a layer that takes each pixel on its own, which runs a few rows at a time.
//
// So an inverted residual block is one chain, and so is attention from the first product to the second.
#pragma once

#include "kernels/simd/epilogue.h"
#include "kernels/simd/tiling.h"

namespace allot::kernels::simd {

struct Link {
  const Node* layer;  // The first link may have none.
  int input;
  std::vector<StageMatch> stages;
};

std::optional<std::vector<Link>> MatchLinks(const Graph& graph, Chain nodes);

// All the nodes of `graph`, which must be links. `extend` may add to the work on each finished tile, if the last layer
// is a depthwise one.
Result<Kernel> PrepareLinks(const Graph& graph, const Target& target,
                            const std::function<TiledLayer(TiledLayer)>& extend = {});

}  // namespace allot::kernels::simd
