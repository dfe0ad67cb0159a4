// The nodes that the engine runs itself, because they need more of the session than their own tensors.
#pragma once

#include "engine/context.h"
#include "engine/step.h"

namespace allot {

// Control flow. It creates an executor for each subgraph, and leaves them in the step.
Status CompileCall(Step& step, const NodeView& node, SessionContext& context);

// Variables, hash tables and new text. `alone` is the step's graph.
Status CompileResourceAccess(Step& step, const NodeView& node, Graph alone, Resources& resources);

}  // namespace allot
