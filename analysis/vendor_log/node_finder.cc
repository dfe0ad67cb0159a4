#include "analysis/vendor_log/node_finder.h"

#include "analysis/vendor_log/families.h"

namespace allot::rknn {

NodeFinder::NodeFinder(const Plan& plan) {
  // The first entry for a name stays, so a tensor belongs to the node that writes it, and failing that to its reader.
  for (int i = 0; i < std::ssize(plan.nodes); ++i) {
    for (const int tensor : plan.nodes[i].outputs) by_name_.emplace(plan.tensors[tensor].name, i);
    for (const std::string& family : FamiliesOfOperator(plan.nodes[i].kind)) by_family_[family].push_back(i);
  }
  for (const PlannedOperator& op : plan.operators) {
    if (op.node) by_name_.emplace(op.name, *op.node);
  }
  for (int i = 0; i < std::ssize(plan.nodes); ++i) {
    for (const int tensor : plan.nodes[i].inputs) {
      if (tensor >= 0) by_name_.emplace(plan.tensors[tensor].name, i);
    }
  }
  by_name_.erase("");
}

std::optional<int> NodeFinder::Named(std::string_view name) const {
  const std::string_view without_type = name.substr(name.find(':') + 1);
  for (const std::string_view form : {without_type, name}) {
    if (const std::optional<int> node = Extended(form)) return node;
  }
  return Cut(without_type);
}

std::span<const int> NodeFinder::Becoming(std::string_view layer_type) const {
  const auto family = by_family_.find(FamilyOfLayer(layer_type));
  return family == by_family_.end() ? std::span<const int>() : family->second;
}

std::optional<int> NodeFinder::Extended(std::string_view name) const {
  // A suffix has none of these: with more of a path it is another tensor, and with a port one that the toolkit made.
  const size_t shortest = name.find_last_of("/;:") + 1;
  for (size_t end = name.size(); end > shortest && end <= name.size(); end = name.find_last_of("_#-", end - 1)) {
    if (const auto found = by_name_.find(name.substr(0, end)); found != by_name_.end()) return found->second;
  }
  return std::nullopt;
}

std::optional<int> NodeFinder::Cut(std::string_view name) const {
  constexpr size_t kShortestCutName = 40;
  const std::string_view start = name.substr(0, name.rfind("__"));
  if (start.size() < kShortestCutName) return std::nullopt;
  std::optional<int> node;
  for (auto entry = by_name_.lower_bound(start); entry != by_name_.end() && entry->first.starts_with(start); ++entry) {
    if (node && node != entry->second) return std::nullopt;
    node = entry->second;
  }
  return node;
}

}  // namespace allot::rknn
