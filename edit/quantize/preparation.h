// Changes to a simplified float32 graph that make it quantize better, and keep its results up to rounding.
#pragma once

#include "core/operator.h"

namespace allot::edit {

// Spells a division by a constant, a negation and a square as MUL, which has an integer kernel.
Status PreferProducts(Graph& graph, const Registry& registry);

// Folds batch norms, biases and activations into their layers, which then round only once.
void FuseIntoLayers(Graph& graph);

// Where an output is a transposed concatenation, as from ONNX, transposes the parts instead, so that it can be split.
Status JoinOutputsLast(Graph& graph, const Registry& registry);

}  // namespace allot::edit
