#include "engine/overlays.h"

#include <algorithm>
#include <set>

namespace allot {

Overlays::Overlays(const Graph& graph, std::span<Block> blocks)
    : graph_(graph), blocks_(blocks), is_external_(graph.tensors.size()) {
  homes_.reserve(graph.tensors.size());
  for (int tensor = 0; tensor < std::ssize(graph.tensors); ++tensor) homes_.push_back({tensor});
  for (const std::vector<int>* ends : {&graph.inputs, &graph.outputs}) {
    for (const int tensor : *ends) is_external_[tensor] = true;
  }
}

Overlays::Home Overlays::HomeOf(int tensor) {
  Home home = {tensor};
  for (; homes_[home.tensor].tensor != home.tensor; home.tensor = homes_[home.tensor].tensor)
    home.offset += homes_[home.tensor].offset;
  return homes_[tensor] = home;
}

bool Overlays::Take(const Node& node) {
  const std::vector<Overlay> overlays = OverlaysOf({graph_, node});
  std::set<int> moved;
  for (const auto& [part, whole, offset] : overlays) {
    // A part moves with all that it has been reshaped from, but it can have only one place.
    const int home = HomeOf(part).tensor;
    if (is_external_[part] || is_external_[whole] || !moved.insert(home).second ||
        graph_.tensors[home].byte_size() != graph_.tensors[part].byte_size()) {
      return false;
    }
  }
  for (const auto& [part, whole, offset] : overlays) {
    const int moving = HomeOf(part).tensor;
    const Home home = HomeOf(whole);
    Block& block = blocks_[home.tensor];
    block.first_step = std::min(block.first_step, blocks_[moving].first_step);
    block.last_step = std::max(block.last_step, blocks_[moving].last_step);
    blocks_[moving].bytes = 0;
    homes_[moving] = {home.tensor, home.offset + offset};
  }
  return !overlays.empty();
}

void Overlays::Place(std::span<size_t> offsets) {
  // Wholes that became parts later come later, so going backwards finds their homes settled.
  for (int tensor = static_cast<int>(homes_.size()) - 1; tensor >= 0; --tensor) {
    const Home home = HomeOf(tensor);
    offsets[tensor] = offsets[home.tensor] + home.offset;
  }
}

}  // namespace allot
