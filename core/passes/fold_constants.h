#pragma once

#include "core/graph.h"

namespace allot {

// If the node's outputs can be known now, makes them constants and returns true; the caller then drops the node.
// Its shapes must have been inferred.
Result<bool> FoldConstants(Graph& graph, const Node& node);

}  // namespace allot
