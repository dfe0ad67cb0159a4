#pragma once

#include "core/graph.h"
#include "formats/tflite/flat.h"

namespace allot::tflite {

// The converter raises an operator's version when a model uses something that older kernels would get wrong. This is
// the highest whose meaning is known.
int NewestVersion(Builtin code);

// The version to write for a node: the first with kernels for its precision. Rarer features do not raise it.
int NeededVersion(Builtin code, const NodeView& node);

}  // namespace allot::tflite
