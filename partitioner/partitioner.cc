#include "partitioner/partitioner.h"

#include <algorithm>

#include "partitioner/segments.h"

namespace allot {
namespace {

// Asks the candidates in turn, and returns the one that takes the node, or their count if none does.
int Choose(const NodeView& view, int index, std::span<const Candidate> candidates, bool allow_fp16, PlannedNode& node) {
  for (int choice = 0; choice < std::ssize(candidates); ++choice) {
    const Candidate& candidate = candidates[choice];
    if (candidate.absence) {
      node.refusals.push_back(*candidate.absence);
      continue;
    }
    Verdict verdict = candidate.support->Judge(view, allow_fp16);
    if (const auto failure = candidate.failures.find(index); failure != candidate.failures.end()) {
      verdict.refusals.push_back(failure->second);
    }
    if (verdict.refusals.empty()) {
      node.precision = verdict.precision;

      return choice;
    }
    std::ranges::move(verdict.refusals, std::back_inserter(node.refusals));
  }
  return static_cast<int>(candidates.size());
}

// Fills in the tensors that enter and leave each segment.
void FindCrossings(const Graph& graph, Plan& plan) {
  std::vector<std::optional<int>> written_in(graph.tensors.size());
  for (const PlannedNode& node : plan.nodes) {
    for (const int tensor : node.outputs) written_in[tensor] = node.segment;
  }
  const auto leave = [&](int tensor) {
    if (written_in[tensor]) plan.segments[*written_in[tensor]].outputs.push_back(tensor);
  };
  for (const int tensor : graph.outputs) leave(tensor);
  for (const PlannedNode& node : plan.nodes) {
    for (const int tensor : node.inputs) {
      if (graph.tensors[tensor].constant || (node.segment && written_in[tensor] == node.segment)) continue;
      if (node.segment) plan.segments[*node.segment].inputs.push_back(tensor);
      leave(tensor);
    }
  }
  for (Segment& segment : plan.segments) {
    for (std::vector<int>* tensors : {&segment.inputs, &segment.outputs}) {
      std::ranges::sort(*tensors);
      tensors->erase(std::unique(tensors->begin(), tensors->end()), tensors->end());
    }
  }
}

void FuseWithinSegments(Graph& graph, std::span<const Candidate> candidates, std::span<const int> choices,
                        bool allow_fp16, Plan& plan) {
  const auto support_of = [&](int node) -> const SupportTable& { return *candidates[choices[node]].support; };
  const auto allows = [&](Fusion fusion, int absorbed, int host) {
    const std::optional<int> segment = plan.nodes[host].segment;
    return segment && plan.nodes[absorbed].segment == segment &&
           std::ranges::count(support_of(host).fusions, fusion) != 0;
  };
  const auto accepts = [&](int host, const NodeView& changed) {
    return support_of(host).Judge(changed, allow_fp16).refusals.empty();
  };
  const std::vector<int> hosts = Fuse(graph, {allows, accepts});
  for (int node = 0; node < std::ssize(hosts); ++node) {
    if (hosts[node] != node) plan.nodes[node].fused_into = hosts[node];
  }
}

void Estimate(const Graph& graph, const Timing& timing, Segment& segment, Plan& plan) {
  segment.estimated_us = timing.segment_us;
  for (const int index : segment.nodes) {
    PlannedNode& node = plan.nodes[index];
    node.estimated_us = node.fused_into ? 0 : timing.node_us({graph, graph.nodes[index]}, node.precision);
    segment.estimated_us += node.estimated_us;
  }
  for (const std::vector<int>* tensors : {&segment.inputs, &segment.outputs}) {
    for (const int tensor : *tensors)
      segment.estimated_us += timing.crossing_us_per_byte * static_cast<double>(plan.tensors[tensor].byte_size());
  }
}

}  // namespace

Plan Place(Graph& graph, std::span<const Candidate> candidates, const PlacementOptions& options) {
  Plan plan{.policy = "priority", .tensors = {graph.tensors.begin(), graph.tensors.end()}};
  for (const Candidate& candidate : candidates) {
    plan.delegates.push_back(
        {candidate.support->delegate, candidate.support->device, candidate.requested, candidate.absence});
  }
  for (const SourceOperator& source : graph.source_operators) plan.operators.push_back({source.type, source.name});

  std::vector<int> choices;
  for (int index = 0; index < std::ssize(graph.nodes); ++index) {
    const Node& node = graph.nodes[index];
    const NodeView view(graph, node);
    PlannedNode planned{
        .type = std::string(view.type()), .name = node.name, .operators = node.sources, .outputs = node.outputs};
    ForEachInput(node, [&](int tensor) { planned.inputs.push_back(tensor); });
    planned.precision = planned.own_precision = view.precision();
    choices.push_back(Choose(view, index, candidates, options.allow_fp16, planned));
    plan.nodes.push_back(std::move(planned));
    for (const int source : node.sources) plan.operators[source].node = index;
  }

  for (std::vector<int>& nodes : GroupIntoSegments(FindSuccessors(graph), choices)) {
    const size_t choice = choices[nodes[0]];
    if (choice == candidates.size()) continue;
    for (const int node : nodes) plan.nodes[node].segment = static_cast<int>(plan.segments.size());
    plan.segments.push_back({plan.delegates[choice].name, plan.delegates[choice].device, std::move(nodes)});
  }
  FindCrossings(graph, plan);
  if (options.fuse) FuseWithinSegments(graph, candidates, choices, options.allow_fp16, plan);
  for (Segment& segment : plan.segments) {
    Estimate(graph, candidates[choices[segment.nodes[0]]].timing, segment, plan);
    plan.estimated_us += segment.estimated_us;
  }
  return plan;
}

}  // namespace allot
