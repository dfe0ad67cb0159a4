#include "partitioner/partitioner.h"

#include <algorithm>
#include <utility>

#include "partitioner/problem.h"
#include "partitioner/search.h"
#include "partitioner/segment_cap.h"

namespace allot {
namespace {

// A minimal build has one delegate, so it need not link the search.
#ifdef ALLOT_MINIMAL
constexpr bool kHasChoice = false;
#else
constexpr bool kHasChoice = true;
#endif

Problem Pose(const Graph& graph, std::span<const Candidate> candidates, const PlacementOptions& options) {
  CostGraph costs = CostGraph::Of(graph);
  Offers offers = CollectOffers(graph, costs.successors, candidates, options);
  costs.devices.assign(candidates.size() + 1, {std::vector(graph.nodes.size(), CostGraph::kRefused),
                                               std::vector<double>(graph.tensors.size())});
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Timing& timing = candidates[i].timing;
    CostGraph::Device& device = costs.devices[i];
    device.launch_us = timing.segment_us;
    for (size_t node = 0; node < offers.size(); ++node) {
      const Offer& offer = offers[node][i];
      if (offer.open()) device.node_us[node] = timing.node({graph, graph.nodes[node]}, offer.verdict.precision).us;
    }
    for (size_t tensor = 0; tensor < graph.tensors.size(); ++tensor)
      device.crossing_us[tensor] = timing.CrossingUs(graph.tensors[tensor]);
  }
  for (size_t node = 0; node < offers.size(); ++node) {
    if (std::ranges::none_of(offers[node], &Offer::open)) costs.devices.back().node_us[node] = 0;
  }
  return {graph, candidates, options, std::move(offers), std::move(costs)};
}

std::vector<SegmentCap> CapsOf(const Problem& problem) {
  const std::vector<bool> nothing(problem.costs.devices.size());
  std::vector<SegmentCap> caps;
  std::vector<bool> accelerators = nothing;
  for (size_t i = 0; i < problem.candidates.size(); ++i) {
    const SupportTable& support = *problem.candidates[i].support;
    accelerators[i] = support.device != Device::kCpu;
    if (support.single_segment) caps.emplace_back(SegmentCap{nothing, 1}).covers[i] = true;
  }
  if (const auto most = problem.options.max_segments) caps.push_back({accelerators, static_cast<size_t>(*most)});
  return caps;
}

Partition WithinCaps(const Problem& problem, Partition partition) {
  for (const SegmentCap& cap : CapsOf(problem)) partition = Enforce(cap, problem.costs, std::move(partition));
  return partition;
}

// Each node goes to the first of `favourites` that takes it, or else to the first of all candidates.
std::vector<int> ChooseFirst(const Problem& problem, std::vector<int> favourites) {
  for (int candidate = 0; problem.is_candidate(candidate); ++candidate) favourites.push_back(candidate);
  std::vector<int> devices;
  devices.reserve(problem.offers.size());
  for (const std::vector<Offer>& offers : problem.offers) devices.push_back(FirstOpen(offers, favourites));
  return devices;
}

// The order of a saved plan, if it has a place for every node and each holds.
std::optional<std::vector<int>> WishedOrder(const Problem& problem, std::span<const int> devices) {
  const std::vector<Wish>& wishes = problem.options.wishes;
  if (wishes.empty()) return {};
  std::vector<double> ranks;
  for (size_t node = 0; node < wishes.size(); ++node) {
    const Wish& wish = wishes[node];
    if (!wish.rank || !problem.is_candidate(devices[node]) ||
        problem.candidates[devices[node]].support->delegate != wish.delegate) {
      return {};
    }
    ranks.push_back(*wish.rank);
  }
  return OrderByKeys(problem.costs.successors, ranks);
}

Partition FirstChoices(const Problem& problem) {
  const std::vector<int> devices = ChooseFirst(problem, {});
  const std::optional<std::vector<int>> order = WishedOrder(problem, devices);
  return WithinCaps(problem, order ? GroupRuns(*order, devices) : Regroup(problem.costs.successors, devices));
}

// Whole plans, scored with their fusions and all else that does not add up node by node. On a tie the earlier wins.
class Contest {
 public:
  explicit Contest(const Problem& problem)
      : problem_(problem), costs_in_company_(problem.costs), hosts_(problem.offers.size()) {}

  void Enter(Partition partition) {
    partition = WithinCaps(problem_, std::move(partition));
    const auto holds = [&](const SegmentCap& cap) { return cap.HoldsFor(partition); };
    if (!entries_.empty() &&
        (!std::ranges::all_of(CapsOf(problem_), holds) || std::ranges::count(entries_, partition) != 0))
      return;
    entries_.push_back(partition);
    Draft draft = MakeDraft(problem_, std::move(partition));
    for (const Group& group : draft.partition) {
      for (const int node : group.nodes) {
        const PlannedNode& planned = draft.plan.nodes[node];
        costs_in_company_.devices[group.device].node_us[node] = planned.estimated_us;
        if (planned.fused_into && !hosts_[node] && !hosts_[*planned.fused_into]) hosts_[node] = planned.fused_into;
      }
    }
    if (entries_.size() == 1 || draft.plan.estimated_us < winner_.plan.estimated_us) winner_ = std::move(draft);
  }

  std::span<const Partition> entries() const { return entries_; }
  // Each node's time as the last entry that had it on that device found it. A node that an entry fused is cheap only
  // beside its host, so the host answers for both, and Reunite then has the node follow it.
  CostGraph CostsInCompany() const {
    CostGraph costs = costs_in_company_;
    for (size_t node = 0; node < hosts_.size(); ++node) {
      if (!hosts_[node]) continue;
      double least_us = CostGraph::kRefused;
      for (const CostGraph::Device& device : problem_.costs.devices)
        least_us = std::min(least_us, device.node_us[node]);
      for (CostGraph::Device& device : costs.devices) {
        double& us = device.node_us[node];
        device.node_us[HostOf(node)] += us == CostGraph::kRefused ? least_us : std::exchange(us, 0);
      }
    }
    return costs;
  }

  Partition Reunite(const Partition& partition) const {
    const std::vector<int> apart = DevicesOf(partition);
    std::vector<int> devices = apart;
    for (size_t node = 0; node < devices.size(); ++node) {
      const int device = apart[HostOf(node)];
      if (problem_.costs.devices[device].node_us[node] != CostGraph::kRefused) devices[node] = device;
    }
    return devices == apart ? partition : Regroup(problem_.costs.successors, devices);
  }

  Draft TakeWinner() { return std::move(winner_); }

 private:
  size_t HostOf(size_t node) const {
    while (hosts_[node]) node = *hosts_[node];
    return node;
  }

  const Problem& problem_;
  CostGraph costs_in_company_;
  std::vector<std::optional<int>> hosts_;
  std::vector<Partition> entries_;
  Draft winner_;
};

Draft Cheapest(const Problem& problem, Partition first_choices) {
  Contest contest(problem);
  std::vector<std::vector<int>> tried = {DevicesOf(first_choices)};
  contest.Enter(std::move(first_choices));
  const auto enter_with_favourites = [&](std::vector<int> favourites) {
    std::vector<int> devices = ChooseFirst(problem, std::move(favourites));
    if (std::ranges::count(tried, devices) != 0) return;
    contest.Enter(Regroup(problem.costs.successors, devices));
    tried.push_back(std::move(devices));
  };

  const int last = static_cast<int>(problem.candidates.size()) - 1;
  for (int candidate = last; candidate >= 0; --candidate) {
    if (problem.candidates[candidate].absence) continue;
    enter_with_favourites({candidate, last});
    enter_with_favourites({candidate});
  }

  const CostGraph costs = contest.CostsInCompany();
  Partition found = SearchCheapest(costs, contest.entries());
  contest.Enter(found);
  contest.Enter(contest.Reunite(found));
  contest.Enter(contest.Reunite(SearchWithinCaps(costs, CapsOf(problem), std::move(found))));
  return contest.TakeWinner();
}

// Costs decide only between candidates that tie.
Draft SettleTies(const Problem& problem, Partition first_choices) {
  if (std::ranges::none_of(problem.candidates, &Candidate::ties_with_previous))
    return MakeDraft(problem, std::move(first_choices));
  Problem narrowed = problem;
  const std::vector<int> devices = DevicesOf(first_choices);
  bool has_choice = false;
  for (size_t node = 0; node < devices.size(); ++node) {
    std::vector<Offer>& offers = narrowed.offers[node];
    WithholdOthers(problem.candidates, devices[node], offers);
    has_choice |= std::ranges::count_if(offers, &Offer::open) > 1;
    for (size_t i = 0; i < offers.size(); ++i) {
      if (!offers[i].open()) narrowed.costs.devices[i].node_us[node] = CostGraph::kRefused;
    }
  }
  return has_choice ? Cheapest(narrowed, std::move(first_choices)) : MakeDraft(problem, std::move(first_choices));
}

}  // namespace

Plan Place(Graph& graph, std::span<const Candidate> candidates, const PlacementOptions& options) {
  const Problem problem = Pose(graph, candidates, options);
  Draft draft = kHasChoice ? SettleTies(problem, FirstChoices(problem))
                           : MakeDraft(problem, Regroup(problem.costs.successors, ChooseFirst(problem, {})));
  if (kHasChoice && options.policy == Policy::kCost) draft = Cheapest(problem, std::move(draft.partition));
  Plan plan = Justify(problem, draft.partition, std::move(draft.plan));
  graph = std::move(draft.fused);
  return plan;
}

}  // namespace allot
