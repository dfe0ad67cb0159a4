#pragma once

#include <span>

#include "allot/log.h"
#include "core/graph.h"

namespace allot {

// The graph as it will be placed: validated for these input shapes (none means its own), with every shape inferred
// and the exact passes applied. Tensors keep their indices.
Result<Graph> Simplify(Graph graph, std::span<const Shape> input_shapes, const Log& log);

}  // namespace allot
