#pragma once

#include "core/graph.h"

namespace allot {

// Marks as dynamic what is read from each resource variable whose shape may change.
//
// A file does not say so itself: it declares a read with the variable's first shape. But the values assigned give it
// away, by having another shape or open dimensions.
void MarkOpenVariables(Module& module);

}  // namespace allot
