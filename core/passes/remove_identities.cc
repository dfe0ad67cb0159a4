#include "core/passes/remove_identities.h"

#include <numeric>

#include "core/movement.h"
#include "core/operator.h"

namespace allot {
namespace {

// The position of the input that the output equals, if there is one.
std::optional<int> UnchangedInput(const NodeView& node) {
  if (node.node().dynamic || node.output_count() != 1 || IsStateful(node)) return {};
  int position = 0;
  if (node.def().movement) {
    const Movement movement = node.def().movement(node);
    if (movement.regions.size() != 1) return {};
    const Region& region = movement.regions[0];
    const auto& row = region.loops.row();
    const bool in_order = row.count == 1 || (row.strides[0] == 1 && row.strides[1] == 1);
    if (region.from != 0 || region.to != 0 || !in_order || row.count != node.output().element_count()) return {};
    position = region.input;
  } else if (node.type() != "CAST" && node.type() != "QUANTIZE") {
    return {};
  }
  const Tensor& input = node.input(position);
  const Tensor& output = node.output();
  if (input.type != output.type || input.shape != output.shape || input.quantization != output.quantization) return {};
  return position;
}

}  // namespace

size_t RemoveIdentities(Graph& graph) {
  std::vector<bool> is_output(graph.tensors.size());
  for (const int output : graph.outputs) is_output[output] = true;
  std::vector<int> stand_ins(graph.tensors.size());
  std::iota(stand_ins.begin(), stand_ins.end(), 0);

  for (Node& node : graph.nodes) {
    for (int& input : node.inputs) input = input == kNoTensor ? input : stand_ins[input];
    const std::optional<int> position = UnchangedInput({graph, node});
    if (!position || is_output[node.outputs[0]]) continue;
    stand_ins[node.outputs[0]] = node.inputs[*position];
    node.op = nullptr;
  }
  return std::erase_if(graph.nodes, [](const Node& node) { return node.op == nullptr; });
}

}  // namespace allot
