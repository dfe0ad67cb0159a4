// Operators that run other graphs of the module, which Node::subgraphs lists. The engine runs them, and
// core/passes/simplify.cc infers their shapes, since both need more than the node.
#pragma once

#include <memory>
#include <vector>

#include "core/operator.h"

namespace allot::ops {

// Simplify gives these to the node: its subgraphs, simplified for its operands.
struct SubgraphAttrs {
  std::vector<std::shared_ptr<const Graph>> graphs;
};

// None for any other node.
std::span<const std::shared_ptr<const Graph>> SubgraphsOf(const Node& node);

inline constexpr std::string_view kIf = "IF";
inline constexpr std::string_view kCase = "STABLEHLO_CASE";
inline constexpr std::string_view kWhile = "WHILE";
inline constexpr std::string_view kCallOnce = "CALL_ONCE";
inline constexpr std::string_view kComposite = "STABLEHLO_COMPOSITE";

// A bool chooses the first or the second subgraph, which gets the other inputs.
OpDef If();
// The same with an int32, where any that is out of range chooses the last.
OpDef Case();
// The subgraphs are the condition and the body. Both get every loop variable.
OpDef While();
// Runs its subgraph in the first run, and in the first after each reset.
OpDef CallOnce();
// Runs its subgraph, which spells out what the composite stands for.
OpDef Composite();

// The position of the first input that is passed on to a subgraph.
int FirstArgument(const NodeView& node);

}  // namespace allot::ops
