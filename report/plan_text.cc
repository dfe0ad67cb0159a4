#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "allot/tools/report.h"
#include "core/text.h"
#include "report/table.h"
#include "report/wording.h"

namespace allot {
namespace {

std::string Headline(const Plan& plan) {
  std::map<Device, size_t> on_device;
  size_t folded = 0;
  size_t unsupported = 0;
  for (const PlannedOperator& op : plan.operators) {
    const std::optional<int> segment = op.node ? plan.nodes[*op.node].segment : std::nullopt;
    ++(segment ? on_device[plan.segments[*segment].device] : op.node ? unsupported : folded);
  }
  std::vector<std::string> parts;
  parts.reserve(on_device.size());
  for (const auto& [device, count] : on_device)
    parts.push_back(fmt::format("{} on the {}", count, ToUpper(Name(device))));
  if (folded > 0) parts.push_back(fmt::format("{} folded", folded));
  if (unsupported > 0) parts.push_back(fmt::format("{} unsupported", unsupported));

  std::string text = fmt::format("{}: {}.\n", Counted(plan.operators.size(), "operator"),
                                 parts.empty() ? "none to place" : Join(parts));
  text += plan.operator_set == "builtins"
              ? "The file uses builtin operators only.\n"
              : fmt::format("The file uses {} operators.\n", plan.operator_set == "custom" ? "custom" : "select-TF");
  text += fmt::format("{} by the {} policy, ", Counted(plan.segments.size(), "segment"), plan.policy);
  if (!plan.runnable()) return text + "but the model cannot run.\n";
  return text + fmt::format("about {} ({}).\n", FormatDuration(plan.estimated_us),
                            plan.simulated() ? "simulated " + Printable(plan.chip)
                                             : "a rough estimate; `allot bench` measures");
}

// A subgraph's rows follow that of its caller, and are numbered from it.
void AddOperators(const Plan& plan, const std::string& prefix, Table& table) {
  for (size_t i = 0; i < plan.operators.size(); ++i) {
    const PlannedOperator& op = plan.operators[i];
    if (!op.node) continue;
    const PlannedNode& node = plan.nodes[*op.node];
    std::vector<std::string> rules;
    for (const Refusal& refusal : node.refusals) {
      if (WorthTelling(plan, refusal)) rules.push_back(fmt::format("{} [{}]", refusal.delegate, refusal.rule));
    }
    table.Add({prefix + std::to_string(i), op.type, Abbreviate(ShortName(op.name)),
               node.outputs.empty() ? "" : ToString(plan.tensors[node.outputs[0]].shape), DescribePlace(plan, node),
               node.segment ? FormatDuration(node.estimated_us) : "", Join(rules)});
    for (size_t j = 0; j < node.subgraphs.size(); ++j)
      AddOperators(node.subgraphs[j], fmt::format("{}{}.{}.", prefix, i, j), table);
  }
}

std::string Operators(const Plan& plan) {
  Table table("rllllrl");
  table.Add({"#", "operator", "node", "output", "runs on", "estimate", "refused by"});
  AddOperators(plan, "", table);
  return "Operators\n" + table.Render();
}

std::string Segments(const Plan& plan) {
  const auto bytes_of = [&](const std::vector<int>& tensors) {
    double bytes = 0;
    for (const int tensor : tensors) bytes += static_cast<double>(plan.tensors[tensor].byte_size());
    return FormatBytes(bytes);
  };
  Table table("rlrrrr");
  table.Add({"#", "delegate", "operators", "in", "out", "estimate"});
  for (size_t i = 0; i < plan.segments.size(); ++i) {
    const Segment& segment = plan.segments[i];
    table.Add({std::to_string(i), segment.delegate, std::to_string(segment.nodes.size()), bytes_of(segment.inputs),
               bytes_of(segment.outputs), FormatDuration(segment.estimated_us)});
  }
  return plan.segments.empty() ? "" : "Segments\n" + table.Render() + '\n';
}

// Refusals that read the same are told once, with the nodes that got them.
std::string Causes(const Plan& plan) {
  constexpr size_t kMostNamed = 4;
  struct Cause {
    const Refusal* refusal;
    std::vector<std::string> nodes;
  };
  std::vector<Cause> causes;
  std::map<std::string, size_t> positions;
  std::vector<const PlannedNode*> all_nodes;
  ForEachPlan(plan, [&](const Plan& each) {
    for (const PlannedNode& node : each.nodes) all_nodes.push_back(&node);
  });
  for (const PlannedNode* planned : all_nodes) {
    const PlannedNode& node = *planned;
    for (const Refusal& refusal : node.refusals) {
      // For a node that nothing takes, the last word is that of the portable kernels.
      if (!WorthTelling(plan, refusal) || (!node.segment && &refusal != &node.refusals.back())) continue;
      const auto [position, is_new] =
          positions.try_emplace(refusal.delegate + refusal.reason + refusal.remedy, causes.size());
      if (is_new) causes.push_back({&refusal});
      causes[position->second].nodes.push_back(fmt::format("{}({})", node.type, Abbreviate(ShortName(node.name))));
    }
  }
  if (causes.empty()) return "";

  std::string text = "Refusals\n";
  for (const auto& [refusal, nodes] : causes) {
    std::string named = Join(std::span(nodes).first(std::min(nodes.size(), kMostNamed)));
    if (nodes.size() > kMostNamed) named += fmt::format(" and {} more", nodes.size() - kMostNamed);
    text += fmt::format("  {}: {} [{}]\n    {}\n    Remedy: {}\n", refusal->delegate, Printable(refusal->reason),
                        Printable(refusal->rule), Printable(named), Printable(refusal->remedy));
  }
  return text + '\n';
}

std::string Memory(const MemoryUse& memory) {
  const auto size = [](size_t bytes) { return FormatBytes(static_cast<double>(bytes)); };
  return fmt::format("Memory: an arena of {} (at least {}; {} without sharing), and about {} in delegates.\n",
                     size(memory.arena_bytes), size(memory.lower_bound_bytes), size(memory.unshared_bytes),
                     size(memory.delegate_bytes));
}

}  // namespace

// The summary comes last, where it stays on the screen.
std::string PlanText(const Plan& plan) {
  return Operators(plan) + '\n' + Segments(plan) + Causes(plan) + Headline(plan) + Memory(plan.memory);
}

}  // namespace allot
