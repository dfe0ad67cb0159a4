// Every partition is some order of the nodes, cut into runs, and CutCheapest finds the best cuts of an order. So only
// the order is searched for: the best partition so far is shaken a little and cut again.
#include "partitioner/search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "partitioner/cuts.h"

namespace allot {
namespace {

// Rounds are paid for in nodes, so that the search is thorough on small graphs and linear on large ones.
constexpr size_t kBudgetNodes = 20'000;
constexpr size_t kFewestRounds = 4;
constexpr size_t kMostRounds = 400;
// No prediction is good enough to chase the last half percent.
constexpr double kGoodEnough = 1.005;
// Nor does a microsecond repay the milliseconds that finding it adds to a start.
constexpr double kTriflingUs = 1;

double LowerBound(const CostGraph& graph) {
  double us = 0;
  for (size_t node = 0; node < graph.nodes.size(); ++node) {
    double least = CostGraph::kRefused;
    for (const CostGraph::Device& device : graph.devices) least = std::min(least, device.node_us[node]);
    us += least;
  }
  return us;
}

bool HasOneOrder(const Successors& successors) {
  for (int node = 0; node + 1 < std::ssize(successors); ++node) {
    if (std::ranges::count(successors[node], node + 1) == 0) return false;
  }
  return true;
}

// The standard's distributions differ from one library to the next, but its engines do not.
double Uniform(std::mt19937& random) { return static_cast<double>(random()) / 0x1p32; }

// Shuffles each group, and sends a few nodes to any other place that their neighbours allow.
std::vector<int> Shake(const CostGraph& graph, const Partition& partition, std::mt19937& random) {
  const auto groups = static_cast<double>(partition.size());
  const double stray_share = Uniform(random) * std::min(1.0, 8 / static_cast<double>(graph.nodes.size()));
  std::vector<double> keys(graph.nodes.size());
  for (size_t i = 0; i < partition.size(); ++i) {
    for (const int node : partition[i].nodes) {
      const bool strays = Uniform(random) < stray_share;
      keys[node] = strays ? Uniform(random) * groups : static_cast<double>(i) + Uniform(random);
    }
  }
  return OrderByKeys(graph.successors, keys);
}

}  // namespace

Partition SearchCheapest(const CostGraph& graph, std::span<const Partition> seeds) {
  const double good_enough_us = LowerBound(graph) * kGoodEnough;
  Partition best;
  double best_us = CostGraph::kRefused;
  const auto consider = [&](Partition partition) {
    const double us = TotalCost(graph, partition);
    if (!best.empty() && !(us < best_us)) return false;
    best = std::move(partition);
    best_us = us;
    return true;
  };
  // Regrouping brings together what an order had put far apart.
  const auto cut = [&](std::span<const int> order) {
    if (consider(CutCheapest(graph, order)))
      consider(CutCheapest(graph, OrderOf(Regroup(graph.successors, DevicesOf(best)))));
  };

  for (const Partition& seed : seeds) consider(seed);
  if (best_us <= good_enough_us || !std::isfinite(best_us)) return best;
  std::vector<int> file_order(graph.nodes.size());
  std::iota(file_order.begin(), file_order.end(), 0);
  cut(file_order);
  if (HasOneOrder(graph.successors) || best_us < LowerBound(graph) + kTriflingUs) return best;
  for (const Partition& seed : seeds) cut(OrderOf(seed));

  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): the same graph must get the same plan.
  const size_t rounds = std::clamp(kBudgetNodes / graph.nodes.size(), kFewestRounds, kMostRounds);
  for (size_t round = 0; round < rounds && best_us > good_enough_us; ++round) cut(Shake(graph, best, random));
  return best;
}

}  // namespace allot
