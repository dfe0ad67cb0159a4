#include <algorithm>
#include <set>

#include "analysis/diagnosis/steps.h"
#include "report/wording.h"

namespace allot {
namespace {

// Without its subgraphs, whose own plans tell where they run.
double OwnUs(const Plan& plan, const Segment& segment) {
  double us = segment.launch_us + segment.input_us + segment.output_us;
  for (const int node : segment.nodes) us += TimeWithoutSubgraphs(plan.nodes[node]);
  return us;
}

std::vector<Share> SharesOf(const Plan& main) {
  std::vector<Share> shares;
  shares.reserve(main.delegates.size());
  for (const PlannedDelegate& delegate : main.delegates) shares.push_back({delegate.name, delegate.device});
  double all_work = 0;
  ForEachPlan(main, [&](const Plan& plan) {
    for (const Segment& segment : plan.segments) {
      Share& share = *std::ranges::find(shares, segment.delegate, &Share::delegate);
      share.estimated_us += OwnUs(plan, segment);
      for (const int node : segment.nodes) {
        // An ONNX operator counts once, with the node that speaks for it.
        const auto is_spoken_for = [&](int source) { return plan.operators[source].node == node; };
        const std::vector<int>& sources = plan.nodes[node].operators;
        share.operators += plan.operator_set == "onnx" ? std::ranges::count_if(sources, is_spoken_for)
                                                       : std::max<size_t>(sources.size(), 1);
        share.work += plan.nodes[node].operations;
        all_work += plan.nodes[node].operations;
      }
    }
  });
  std::erase_if(shares, [](const Share& share) { return share.operators == 0 && share.work == 0; });
  for (Share& share : shares) share.work = all_work > 0 ? share.work / all_work : 0;
  return shares;
}

TimeSplit SplitTime(const Plan& main) {
  // Without an accelerator, the CPU's delegates are the target together, and only the portable kernels a fallback.
  const auto is_target = [&, &target = TargetOf(main)](const Segment& segment) {
    const bool tuned_cpu = segment.device == Device::kCpu && segment.delegate != main.delegates.back().name;
    return segment.delegate == target.name || (target.device == Device::kCpu && tuned_cpu);
  };
  const Segment* first = nullptr;
  const Segment* last = nullptr;
  for (const Segment& segment : main.segments) {
    if (!is_target(segment)) continue;
    if (!first) first = &segment;
    last = &segment;
  }
  TimeSplit time;
  ForEachPlan(main, [&](const Plan& plan) {
    for (const Segment& segment : plan.segments) {
      if (!is_target(segment)) {
        time.fallback_us += OwnUs(plan, segment);
        continue;
      }
      for (const int node : segment.nodes) time.target_us += TimeWithoutSubgraphs(plan.nodes[node]);
      (&segment == first ? time.target_us : time.crossing_us) += segment.launch_us;
      (&segment == first ? time.input_us : time.crossing_us) += segment.input_us;
      (&segment == last ? time.output_us : time.crossing_us) += segment.output_us;
    }
  });
  return time;
}

// A tensor counts once for each device that it goes to.
size_t CrossingBytes(const Plan& plan) {
  std::vector<std::optional<Device>> written_on(plan.tensors.size());
  std::set<std::pair<int, Device>> arrived;
  size_t bytes = 0;
  for (const Segment& segment : plan.segments) {
    for (const int tensor : segment.inputs) {
      const bool crosses = written_on[tensor].value_or(segment.device) != segment.device;
      if (crosses && arrived.emplace(tensor, segment.device).second) bytes += plan.tensors[tensor].byte_size();
    }
    for (const int tensor : segment.outputs) written_on[tensor] = segment.device;
  }
  return bytes;
}

}  // namespace

Diagnosis Summarize(Plan plan) {
  Diagnosis diagnosis;
  diagnosis.target = TargetOf(plan).name;
  diagnosis.shares = SharesOf(plan);
  diagnosis.time = SplitTime(plan);
  ForEachPlanByPath(plan, [&](const Plan& each, const std::vector<NodeRef::Call>& path) {
    // Control flow runs on the CPU, so a subgraph is entered from there and returns to there.
    std::vector<Device> devices;
    for (const Segment& segment : each.segments) devices.push_back(segment.device);
    if (!path.empty()) {
      devices.insert(devices.begin(), Device::kCpu);
      devices.push_back(Device::kCpu);
    }
    for (size_t i = 1; i < devices.size(); ++i) diagnosis.crossings += devices[i] != devices[i - 1] ? 1 : 0;
    diagnosis.crossing_bytes += CrossingBytes(each);
    for (int node = 0; node < std::ssize(each.nodes); ++node) {
      if (each.nodes[node].fails_on_board) diagnosis.fails_on_board.push_back({path, node});
    }
  });
  diagnosis.plan = std::move(plan);
  return diagnosis;
}

}  // namespace allot
