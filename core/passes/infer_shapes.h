#pragma once

#include "core/graph.h"

namespace allot {

// Validates one node and sets the shapes of its outputs. If they depend on data, it marks them and the node dynamic.
// Errors name the node.
Status InferShapes(Graph& graph, Node& node);

// Leaves the node's shapes to be found at run time.
void MarkDynamic(Graph& graph, Node& node);

}  // namespace allot
