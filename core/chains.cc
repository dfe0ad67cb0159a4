#include "core/chains.h"

#include <algorithm>
#include <set>

namespace allot {
namespace {

constexpr size_t kLongestChain = 24;
constexpr int kNone = -1;

}  // namespace

std::vector<std::vector<int>> FindChains(const Graph& graph, std::span<const std::vector<int>> segments,
                                         const std::function<bool(size_t segment, Chain)>& runs_as_one) {
  const int outside = static_cast<int>(graph.nodes.size());  // Reads the graph's outputs.
  std::vector<std::vector<int>> readers(graph.tensors.size());
  for (int node = 0; node < outside; ++node)
    ForEachInput(graph.nodes[node], [&](int input) { readers[input].push_back(node); });
  for (const int output : graph.outputs) readers[output].push_back(outside);

  std::vector<int> free_in(graph.nodes.size() + 1, kNone);  // The segment of each node that could join a chain.
  for (int segment = 0; segment < std::ssize(segments); ++segment) {
    for (const int node : segments[segment]) {
      if (graph.nodes[node].outputs.size() == 1 && !graph.nodes[node].dynamic) free_in[node] = segment;
    }
  }

  std::vector<std::vector<int>> chains;
  for (int first = 0; first < outside; ++first) {
    const int segment = free_in[first];
    if (segment == kNone) continue;
    std::vector<int> chain;
    std::vector<const Node*> members;
    std::set<int> waiting = {first};  // The readers of its results that are not in it.
    size_t accepted = 0;
    while (!waiting.empty() && free_in[*waiting.begin()] == segment && chain.size() < kLongestChain) {
      chain.push_back(waiting.extract(waiting.begin()).value());
      members.push_back(&graph.nodes[chain.back()]);
      if (waiting.empty() && chain.size() > 1) {
        if (!runs_as_one(segment, members)) break;
        accepted = chain.size();
      }
      const std::vector<int>& next = readers[graph.nodes[chain.back()].outputs[0]];
      waiting.insert(next.begin(), next.end());
    }
    chain.resize(accepted);
    for (const int node : chain) free_in[node] = kNone;
    if (accepted > 0) chains.push_back(std::move(chain));
  }
  return chains;
}

}  // namespace allot
