#pragma once

#include <functional>
#include <optional>

#include "core/operator.h"

namespace allot {

// The converter writes item i of a list, such as a recurrent layer's outputs, by joining the slice before it, the item
// and the slice after it. Those have shapes that depend on data, and so would all that follows.
//
// If `join` is such, it becomes a DYNAMIC_UPDATE_SLICE, and this returns a node to put before it, which looks up where
// the item starts and so refuses an index outside the list. `writer` gives the earlier node that writes a tensor, or
// null.
Result<std::optional<Node>> UpdateListInPlace(Graph& graph, Node& join, const Registry& registry,
                                              const std::function<const Node*(int tensor)>& writer);

}  // namespace allot
