#include "edit/fix/ranking_tail.h"

#include <algorithm>

#include "core/operator.h"
#include "edit/graphs.h"

namespace allot::edit {

std::vector<std::string> RankingOperators() {
  return {"TOPK_V2", "NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5", "TFLite_Detection_PostProcess",
          "TFLite_Detection_NMS"};
}

std::vector<bool> FindRankingTail(const Graph& graph, const std::set<std::string>& refused) {
  std::vector<int> layers;
  for (const Node& node : graph.nodes) {
    if (node.op->def.weights != kNoTensor) layers.push_back(node.outputs[0]);
  }
  const std::vector<bool> in_network = NodesBehind(graph, layers);
  const std::vector<std::string> ranking = RankingOperators();
  std::vector<bool> in_tail(graph.nodes.size());
  std::set<int> written;
  bool ranks = false;
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    in_tail[i] = (!in_network[i] && refused.contains(node.name)) ||
                 std::ranges::any_of(node.inputs, [&](int input) { return written.contains(input); });
    if (!in_tail[i]) continue;
    written.insert(node.outputs.begin(), node.outputs.end());
    ranks |= std::ranges::count(ranking, node.op->def.name) != 0;
  }
  return ranks ? in_tail : std::vector<bool>(in_tail.size());
}

}  // namespace allot::edit
