#pragma once

#include <cstddef>

#include "core/graph.h"

namespace allot {

// A transpose of a transpose, or a reshape of a reshape, reads the original tensor instead. That leaves the first of
// the pair dead unless something else reads it, and the second an identity if the two undo each other. Returns the
// pairs.
Result<size_t> CancelRearrangements(Graph& graph, const Registry& registry);

}  // namespace allot
