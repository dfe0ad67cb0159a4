#pragma once

#include <cstddef>

#include "core/graph.h"

namespace allot {

// Removes the nodes whose output is their input, bit for bit, and returns how many. One that writes an output of the
// graph stays, so that the output keeps its name.
size_t RemoveIdentities(Graph& graph);

}  // namespace allot
