// Which nodes of a float32 graph become integer ones, and with what scales.
#pragma once

#include <optional>
#include <vector>

#include "core/passes/make_integers.h"
#include "edit/quantize/calibration.h"

namespace allot::edit {

struct IntegerLayout {
  std::vector<bool> is_integer;                // By node.
  std::vector<std::optional<Coding>> codings;  // By tensor, also for those that only float32 nodes touch.
  // The nodes that join parts of very different range on the way out, which stay float32.
  std::vector<int> mixed_joins;
};

// `type` is that of the activations, and `spared` has an entry for each node.
Result<IntegerLayout> LayOut(const Graph& graph, const Calibration& calibration, DataType type,
                             const std::vector<bool>& spared);

// Whether it only moves its operands' elements, so that it is as exact in codes as in float32.
bool IsMove(const NodeView& node);

// By tensor: whether it comes after a top-k, a suppression or another choice of positions.
std::vector<bool> AfterSelection(const Graph& graph);

}  // namespace allot::edit
