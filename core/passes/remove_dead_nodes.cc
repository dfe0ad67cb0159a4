#include "core/passes/remove_dead_nodes.h"

#include <algorithm>

namespace allot {

size_t RemoveDeadNodes(Graph& graph) {
  std::vector<bool> needed(graph.tensors.size());
  for (const int output : graph.outputs) needed[output] = true;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (IsStateful({graph, *node}) || std::ranges::any_of(node->outputs, [&](int output) { return needed[output]; })) {
      ForEachInput(*node, [&](int input) { needed[input] = true; });
    } else {
      node->op = nullptr;
    }
  }
  for (size_t i = 0; i < graph.tensors.size(); ++i) {
    if (!needed[i]) graph.tensors[i].constant.reset();
  }
  return std::erase_if(graph.nodes, [](const Node& node) { return node.op == nullptr; });
}

}  // namespace allot
