#pragma once

#include "core/graph.h"

namespace allot::tflite {

// Replaces each opaque select-TF (Flex) node of a valid graph by its builtin twin, if it has one with these attributes.
// The others stay opaque. Returns whether it replaced any; the graph then needs validating again.
Result<bool> LowerSelectTf(Graph& graph, const Registry& registry);

}  // namespace allot::tflite
