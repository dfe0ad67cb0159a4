#include "report/neighbours.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.h"

namespace allot {
namespace {

// A node that only turns an ONNX file's tensor into another axis order is none of the user's, so this looks past it.
std::vector<int> Gather(const Plan& plan, int start, std::vector<int> PlannedNode::* side,
                        const std::vector<std::vector<int>>& nodes_of) {
  std::set<int> nodes;
  for (std::vector<int> pending = plan.nodes[start].*side; !pending.empty();) {
    const int tensor = pending.back();
    pending.pop_back();
    for (const int index : nodes_of[tensor]) {
      const PlannedNode& node = plan.nodes[index];
      if (node.operators.empty() && node.type == "Transpose") {
        pending.push_back((node.*side)[0]);
      } else {
        nodes.insert(index);
      }
    }
  }
  return {nodes.begin(), nodes.end()};
}

std::string List(const Plan& plan, std::span<const int> nodes) {
  constexpr size_t kMostListed = 3;
  if (nodes.empty()) return "no other operator";
  std::vector<std::string> labels;
  for (const int node : nodes.first(std::min(nodes.size(), kMostListed)))
    labels.push_back(NodeLabel(plan.nodes[node].type, plan.nodes[node].name));
  if (nodes.size() > kMostListed) labels.emplace_back("others");
  return Enumerate(labels, "and");
}

}  // namespace

Neighbours::Neighbours(const Plan& plan) : plan_(plan), writers_(plan.tensors.size()), readers_(plan.tensors.size()) {
  for (int node = 0; node < std::ssize(plan.nodes); ++node) {
    for (const int tensor : plan.nodes[node].inputs) readers_[tensor].push_back(node);
    for (const int tensor : plan.nodes[node].outputs) writers_[tensor].push_back(node);
  }
}

std::vector<int> Neighbours::Producers(int node) const { return Gather(plan_, node, &PlannedNode::inputs, writers_); }
std::vector<int> Neighbours::Consumers(int node) const { return Gather(plan_, node, &PlannedNode::outputs, readers_); }

std::string DescribeNeighbours(const Plan& plan, std::span<const int> producers, std::span<const int> consumers) {
  return fmt::format("after {}, before {}", List(plan, producers), List(plan, consumers));
}

}  // namespace allot
