// What a profile's rules can ask about a node.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/support.h"

namespace allot::npu {

// A quantity that a rule can bound.
struct Measure {
  std::string_view name;   // In profiles.
  std::string_view label;  // In messages.
  // One value for each axis or operand, or none if the node has no such quantity.
  std::vector<double> (*of)(const NodeView&);
};
std::span<const Measure> Measures();

// A property that a rule can require. The profile supplies the rule's id and remedy.
struct Property {
  std::string_view name;
  Rule (*make)();
};
std::span<const Property> Properties();

}  // namespace allot::npu
