#include "delegates/opencl/schedule.h"

#include <algorithm>
#include <numeric>

#include "core/chains.h"
#include "core/relabelling.h"
#include "delegates/opencl/operators.h"

namespace allot::opencl {
namespace {

// Every node, in chains that are in the order of their last nodes.
std::vector<std::vector<const Node*>> DivideIntoChains(const Graph& graph) {
  std::vector<int> all(graph.nodes.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::vector<const Node*>> by_last;
  by_last.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) by_last.push_back({&node});
  const auto runs_as_one = [&](size_t /*segment*/, Chain chain) { return RunsAsOne(graph, chain); };
  for (const std::vector<int>& chain : FindChains(graph, {&all, 1}, runs_as_one)) {
    for (const int node : chain) by_last[node].clear();
    for (const int node : chain) by_last[chain.back()].push_back(&graph.nodes[node]);
  }
  std::erase_if(by_last, [](const auto& chain) { return chain.empty(); });
  return by_last;
}

}  // namespace

Schedule::Schedule(const Graph& segment, bool halves)
    : graph(segment), allows_halves(halves), owners(segment.tensors.size()) {
  std::iota(owners.begin(), owners.end(), 0);
  for (const Tensor& tensor : graph.tensors) stored_as.push_back(tensor.type);
  std::vector<bool> leaves(graph.tensors.size());
  for (const int tensor : graph.outputs) leaves[tensor] = true;

  std::vector<bool> is_stored(graph.tensors.size());
  std::vector<StepTensors> steps;
  for (std::vector<const Node*>& chain : DivideIntoChains(graph)) {
    const Node& last = *chain.back();
    if (OnlyRelabels({graph, last}) && !leaves[last.outputs[0]]) {
      owners[last.outputs[0]] = owners[last.inputs[0]];
      stored_as[last.outputs[0]] = stored_as[last.inputs[0]];
      continue;
    }
    for (const int output : last.outputs) {
      is_stored[output] = !leaves[output];
      const bool is_float =
          NodeView(graph, last).precision() == Precision::kFloat32 && stored_as[output] == DataType::kFloat32;
      if (halves && is_float && !leaves[output]) stored_as[output] = DataType::kFloat16;
    }
    StepTensors& step = steps.emplace_back(StepTensors{.outputs = last.outputs});
    for (const Node* node : chain) ForEachInput(*node, [&](int input) { step.inputs.push_back(owners[input]); });
    chains.push_back(std::move(chain));
  }

  blocks = TensorBlocks(graph, steps);
  for (size_t i = 0; i < blocks.size(); ++i) {
    blocks[i].bytes = is_stored[i] ? graph.tensors[i].element_count() * ElementSize(stored_as[i]) : 0;
  }
}

}  // namespace allot::opencl
