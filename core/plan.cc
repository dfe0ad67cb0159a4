#include "allot/plan.h"

#include <algorithm>

namespace allot {

std::string_view Name(Device device) {
  constexpr std::string_view kNames[] = {"npu", "gpu", "cpu"};
  return kNames[static_cast<int>(device)];
}

bool Plan::runnable() const {
  return std::ranges::all_of(nodes, [](const PlannedNode& node) {
    return node.segment && std::ranges::all_of(node.subgraphs, &Plan::runnable);
  });
}

}  // namespace allot
