#pragma once

#include <cstddef>

#include "core/graph.h"

namespace allot {

// Removes the nodes that reach no output and touch no state, and returns how many. Constants that nothing reads any
// more lose their values.
size_t RemoveDeadNodes(Graph& graph);

}  // namespace allot
