#include "engine/step.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "engine/dynamic_node.h"
#include "engine/kernel_call.h"
#include "engine/overlays.h"

namespace allot {
namespace {
constexpr size_t kWorthEvicting = 128 << 10;

// Of one node, or of a chain.
StepTensors TensorsOf(const Graph& graph, std::span<const int> nodes) {
  StepTensors tensors{.outputs = graph.nodes[nodes.back()].outputs};
  for (const int node : nodes) {
    ForEachInput(graph.nodes[node], [&](int input) {
      const auto writes = [&](int other) { return other != nodes.back() && graph.nodes[other].outputs[0] == input; };
      if (!graph.tensors[input].constant && std::ranges::none_of(nodes, writes)) tensors.inputs.push_back(input);
    });
  }
  return tensors;
}

// One for each node that is not fused, with those that are chained to it, in the order of their last nodes.
std::vector<std::vector<int>> ChainsOf(const Graph& graph, const Plan& plan, const Segment& segment) {
  std::map<int, std::vector<int>> by_first;
  for (const int node : segment.nodes) {
    const std::optional<int> host = plan.nodes[node].fused_into;
    if (!host || !graph.nodes[node].outputs.empty()) by_first[host.value_or(node)].push_back(node);
  }
  std::vector<std::vector<int>> chains;
  chains.reserve(by_first.size());
  for (auto& [first, chain] : by_first) chains.push_back(std::move(chain));
  std::ranges::sort(chains, {}, [](const std::vector<int>& chain) { return chain.back(); });
  return chains;
}

// Its weights, and its inner tensors as our own planner would pack them.
size_t EstimateOwnMemory(const Graph& segment) {
  std::vector<Block> blocks = TensorBlocks(segment);
  for (const std::vector<int>* crossing : {&segment.inputs, &segment.outputs}) {
    for (const int tensor : *crossing) blocks[tensor].bytes = 0;
  }
  size_t bytes = PlanMemory(blocks).bytes;
  for (const Tensor& tensor : segment.tensors) bytes += tensor.constant ? tensor.byte_size() : 0;
  return bytes;
}

}  // namespace

Graph GraphOf(const Step& step, const Graph& graph) {
  return ExtractGraph(graph, step.nodes, step.tensors.inputs, step.tensors.outputs);
}

std::vector<Step> DivideIntoSteps(const Graph& graph, const Plan& plan, const Lineup& lineup, bool separate_nodes) {
  std::vector<Step> steps;
  for (int index = 0; index < std::ssize(plan.segments); ++index) {
    const Segment& segment = plan.segments[index];
    const size_t delegate = lineup.IndexOf(segment.delegate);

    if (const bool in_arena = lineup.delegates[delegate]->works_in_arena(); in_arena || separate_nodes) {
      for (const std::vector<int>& chain : ChainsOf(graph, plan, segment)) {
        Step& step = steps.emplace_back(Step{index, delegate, chain, TensorsOf(graph, chain)});
        if (in_arena) continue;
        std::vector<int>& inputs = step.tensors.inputs;  // A segment takes each tensor once.
        std::ranges::sort(inputs);
        inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
      }
    } else {
      std::vector<int> nodes = segment.nodes;
      std::erase_if(nodes, [&](int node) { return plan.nodes[node].fused_into && graph.nodes[node].outputs.empty(); });
      steps.push_back({index, delegate, std::move(nodes), {segment.inputs, segment.outputs}});
    }
  }
  return steps;
}

Status CompileStep(Step& step, const Graph& graph, const Delegate& delegate, ParallelFor& threads) {
  Graph part = GraphOf(step, graph);
  if (part.nodes[0].dynamic) {
    auto node = std::make_shared<DynamicNode>(std::move(part), step.tensors, delegate, threads);
    step.run = [node](TensorStore& store, std::byte* /*scratch*/) { return node->Run(store); };
    return {};
  }
  ALLOT_ASSIGN(Kernel kernel, delegate.Compile(part, threads));
  step.scratch_bytes = kernel.scratch_bytes;
  // A delegate has packed its weights by now. Any that it reads where they are come back by themselves.
  for (const Tensor& tensor : part.tensors) {
    if (tensor.constant && tensor.constant->stored.size() >= kWorthEvicting) tensor.constant->stored.Evict();
  }
  step.run = [kernel = std::move(kernel), call = KernelCall(step.tensors), &threads](
                 TensorStore& store, std::byte* scratch) mutable { return call(kernel, store, scratch, threads); };
  return {};
}

std::vector<size_t> LayOutMemory(const Graph& graph, const Lineup& lineup, std::span<Step> steps, Plan& plan) {
  std::vector<StepTensors> accesses;
  for (const Step& step : steps) accesses.push_back(step.tensors);
  std::vector<Block> blocks = TensorBlocks(graph, accesses);
  for (int i = 0; i < std::ssize(steps); ++i) blocks.push_back({steps[i].scratch_bytes, i, i});
  Overlays overlays(graph, blocks);
  for (Step& step : steps) {
    if (lineup.delegates[step.delegate]->works_in_arena() && overlays.Take(graph.nodes[step.nodes[0]]))
      step.run = [](TensorStore& /*store*/, std::byte* /*scratch*/) { return Status(); };
  }

  MemoryLayout layout = PlanMemory(blocks);
  plan.memory = {layout.bytes, layout.lower_bound_bytes, layout.unshared_bytes};
  for (size_t i = 0; i < steps.size(); ++i) {
    plan.memory.step_nodes.push_back(steps[i].nodes[0]);
    steps[i].scratch_offset = layout.offsets[graph.tensors.size() + i];
    if (!lineup.delegates[steps[i].delegate]->works_in_arena())
      plan.memory.delegate_bytes += EstimateOwnMemory(GraphOf(steps[i], graph));
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    const std::optional<int> tensor = i < graph.tensors.size() ? std::optional(static_cast<int>(i)) : std::nullopt;
    const auto& [bytes, first_step, last_step] = blocks[i];
    if (bytes > 0) plan.memory.blocks.push_back({tensor, layout.offsets[i], bytes, first_step, last_step});
  }
  std::ranges::sort(plan.memory.blocks, {},
                    [](const ArenaBlock& block) { return std::pair(block.first_step, block.offset); });
  overlays.Place(layout.offsets);
  return std::move(layout.offsets);
}

}  // namespace allot
