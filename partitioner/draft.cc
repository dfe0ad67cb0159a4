#include <algorithm>

#include "core/operator.h"
#include "partitioner/problem.h"

namespace allot {
namespace {

void FuseWithinSegments(const Problem& problem, Draft& draft) {
  const std::vector<int> devices = DevicesOf(draft.partition);
  std::vector<PlannedNode>& nodes = draft.plan.nodes;
  const auto support_of = [&](int node) -> const SupportTable& { return *problem.candidates[devices[node]].support; };
  const auto allows = [&](Fusion fusion, int absorbed, int host) {
    return nodes[host].segment && nodes[absorbed].segment == nodes[host].segment &&
           std::ranges::count(support_of(host).fusions, fusion) != 0;
  };
  const auto accepts = [&](int host, const NodeView& changed) {
    const Waiver& waiver = problem.options.waiver;
    return std::ranges::all_of(support_of(host).Judge(changed, problem.options.allow_fp16).refusals,
                               [&](const Refusal& refusal) { return waiver && waiver(changed, refusal); });
  };
  const std::vector<int> hosts = Fuse(draft.fused, {allows, accepts});
  for (int node = 0; node < std::ssize(hosts); ++node) {
    if (hosts[node] != node) nodes[node].fused_into = hosts[node];
  }

  std::vector<std::vector<int>> chaining;
  for (const Segment& segment : draft.plan.segments) {
    if (support_of(segment.nodes[0]).runs_as_one) chaining.push_back(segment.nodes);
  }
  if (chaining.empty()) return;
  const auto runs_as_one = [&](size_t segment, Chain chain) {
    return support_of(chaining[segment][0]).runs_as_one(draft.fused, chain);
  };
  for (const std::vector<int>& chain : FindChains(draft.fused, chaining, runs_as_one)) {
    for (const int node : std::span(chain).subspan(1)) nodes[node].fused_into = chain[0];
  }
  for (PlannedNode& node : nodes) {
    if (node.fused_into) node.fused_into = nodes[*node.fused_into].fused_into.value_or(*node.fused_into);
  }
}

void Estimate(const Graph& graph, const Timing& timing, Segment& segment, std::span<PlannedNode> planned) {
  std::vector<int> running = segment.nodes;
  std::erase_if(running, [&](int node) { return planned[node].fused_into && graph.nodes[node].outputs.empty(); });
  std::vector<NodeTime> times;
  times.reserve(running.size());
  for (const int node : running) times.push_back(timing.node({graph, graph.nodes[node]}, planned[node].precision));
  if (timing.in_segment) timing.in_segment({graph, running, segment.outputs, times});

  segment.launch_us = timing.segment_us;
  for (const int tensor : segment.inputs) segment.input_us += timing.CrossingUs(graph.tensors[tensor]);
  for (const int tensor : segment.outputs) segment.output_us += timing.CrossingUs(graph.tensors[tensor]);
  segment.estimated_us = segment.launch_us + segment.input_us + segment.output_us;
  for (size_t i = 0; i < running.size(); ++i) {
    PlannedNode& node = planned[running[i]];
    node.estimated_us = times[i].us * (node.fused_into ? ChainedShare(graph.nodes[running[i]].op->def.name) : 1);
    node.compute_cycles = times[i].compute_cycles;
    node.memory_cycles = times[i].memory_cycles;
    segment.estimated_us += node.estimated_us;
  }
}

}  // namespace

Draft MakeDraft(const Problem& problem, Partition partition) {
  Draft draft = {std::move(partition), problem.graph};
  Plan& plan = draft.plan;
  plan.nodes.resize(problem.graph.nodes.size());
  std::vector<Crossings> crossings = FindCrossings(problem.costs, draft.partition);
  std::vector<const Timing*> timings;
  for (size_t i = 0; i < crossings.size(); ++i) {
    const Group& group = draft.partition[i];
    if (!problem.is_candidate(group.device)) continue;
    for (const int node : group.nodes) {
      plan.nodes[node].segment = static_cast<int>(plan.segments.size());
      plan.nodes[node].precision = problem.offers[node][group.device].verdict.precision;
    }
    const Candidate& candidate = problem.candidates[group.device];
    plan.segments.push_back({candidate.support->delegate, candidate.support->device, group.nodes,
                             std::move(crossings[i].inputs), std::move(crossings[i].outputs)});
    timings.push_back(&candidate.timing);
  }
  if (problem.options.fuse) FuseWithinSegments(problem, draft);
  for (size_t i = 0; i < plan.segments.size(); ++i) {
    Estimate(draft.fused, *timings[i], plan.segments[i], plan.nodes);
    plan.estimated_us += plan.segments[i].estimated_us;
  }
  return draft;
}

}  // namespace allot
