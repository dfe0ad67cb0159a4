#pragma once

#include <functional>

#include "core/graph.h"

namespace allot {

// Simplifies a subgraph whose inputs already have their shapes. A guarded one runs only if the data says so.
using SimplifySubgraph = std::function<Result<Graph>(Graph, bool guarded)>;

// InferShapes for a node with subgraphs, which it leaves in the node's SubgraphAttrs.
//
// Each subgraph is simplified once, for all that is known of its arguments: their shapes, unless they are dynamic or
// change from one iteration to the next, and their values, if they are constant throughout. So what does not depend
// on a changing shape stays static inside a loop, and can go to a delegate.
Status InferCall(const Module& module, Graph& graph, Node& node, const SimplifySubgraph& simplify);

}  // namespace allot
