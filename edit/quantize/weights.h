// The modes that change only how weights are stored, and so need no data.
#pragma once

#include <vector>

#include "core/operator.h"

namespace allot::edit {

// `spared` has an entry for each node.
Status MakeDynamicRange(Graph& graph, const Registry& registry, const std::vector<bool>& spared);
Status MakeHalves(Graph& graph, const Registry& registry, const std::vector<bool>& spared);

// Whether it looks rows up in a constant float32 table.
bool IsEmbedding(const NodeView& node);

// Rounded weights shift a layer's outputs by their errors times the inputs' means. This takes that out of the bias.
Status CorrectBias(Graph& graph, Node& layer, std::span<const double> input_means);

}  // namespace allot::edit
