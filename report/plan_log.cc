#include "report/plan_log.h"

#include <algorithm>
#include <map>

#include "core/log.h"
#include "core/support.h"
#include "core/text.h"
#include "report/neighbours.h"
#include "report/wording.h"

namespace allot {
namespace {

// Without I lines, a run of more than kLongRun like warnings is cut to its first kShownOfRun.
constexpr size_t kLongRun = 10;
constexpr size_t kShownOfRun = 3;
// Estimated time on the portable kernels from which a tuned CPU delegate is worth a hint.
constexpr double kHeavyWorkUs = 3000;

struct Warning {
  const PlannedNode* node;
  std::string place;  // "GPU", or "CPU in float32".
  std::string causes;
  std::string rules;  // Warnings are alike if place and rules are.
};

std::optional<Warning> WarningFor(const Plan& plan, const Neighbours& neighbours, const PlannedNode& node) {
  const bool left_plan = plan.policy == "saved" && !node.required_delegate.empty() && !IsWhereRequired(plan, node);
  if (!node.segment || !(LeftAccelerator(plan, node) || RunsThroughFloat(node) || left_plan)) return {};
  const Segment& segment = plan.segments[*node.segment];
  Warning warning{&node, ToUpper(Name(segment.device)), DescribeRefusals(plan, node)};
  const bool portable = segment.delegate == plan.delegates.back().name;
  if (portable && node.precision == Precision::kFloat32) warning.place += " in float32";
  if (RunsThroughFloat(node)) {
    warning.causes += fmt::format("{}{}: no {} kernel, so it converts to float32 and back [precision.float]",
                                  warning.causes.empty() ? "" : "; ", segment.delegate, Name(node.own_precision));
  }
  // An exporter makes such an operator of code that looks nothing like it, so its name alone does not find it.
  if (plan.operator_set == "onnx" && !node.refusals.empty() && node.refusals[0].rule == rule_id::kOperator) {
    const int index = static_cast<int>(&node - plan.nodes.data());
    warning.causes += fmt::format("; input: {}; output: {}; {}", DescribeTensors(plan, node.inputs),
                                  DescribeTensors(plan, node.outputs),
                                  DescribeNeighbours(plan, neighbours.Producers(index), neighbours.Consumers(index)));
  }
  for (const Refusal& refusal : node.refusals) warning.rules += refusal.delegate + refusal.rule;
  return warning;
}

void Write(const Warning& warning, const Log& log) {
  LogWarning(log, "Op: {} will run on {}: {}", NodeLabel(warning.node->type, warning.node->name), warning.place,
             warning.causes);
}

void LogEveryOperator(const Plan& plan, const Log& log) {
  const Neighbours neighbours(plan);
  for (int index = 0; index < std::ssize(plan.operators); ++index) {
    const PlannedOperator& op = plan.operators[index];
    const PlannedNode* node = op.node ? &plan.nodes[*op.node] : nullptr;
    LogInfo(log, "Mapping op: {} -> {}", NodeLabel(op.type, op.name), node ? DescribePlace(plan, *node) : "folded");
    if (!node || node->operators.front() != index) continue;
    if (const std::optional<Warning> warning = WarningFor(plan, neighbours, *node)) Write(*warning, log);
    for (const Refusal& refusal : node->refusals) {
      if (WorthTelling(plan, refusal))
        LogDebug(log, "  {}: {} [{}]; remedy: {}", refusal.delegate, refusal.reason, refusal.rule, refusal.remedy);
    }
    for (size_t i = 0; i < node->subgraphs.size(); ++i) {
      LogInfo(log, "Entering subgraph {} of {}", i, NodeLabel(op.type, op.name));
      LogEveryOperator(node->subgraphs[i], log);
      LogInfo(log, "Leaving subgraph {} of {}", i, NodeLabel(op.type, op.name));
    }
  }
}

void LogWarningsInBrief(const Plan& plan, const Log& log) {
  const Neighbours neighbours(plan);
  std::vector<Warning> warnings;
  for (const PlannedNode& node : plan.nodes) {
    if (std::optional<Warning> warning = WarningFor(plan, neighbours, node)) warnings.push_back(*std::move(warning));
  }
  for (auto first = warnings.begin(); first != warnings.end();) {
    const auto end = std::find_if(first, warnings.end(), [&](const Warning& other) {
      return other.place != first->place || other.rules != first->rules;
    });
    const std::span<const Warning> run(first, end);
    const size_t shown = run.size() > kLongRun ? kShownOfRun : run.size();
    for (const Warning& warning : run.first(shown)) Write(warning, log);
    if (shown < run.size()) {
      LogWarning(log, "{} more operators will run on {} by the same rules; -v lists them", run.size() - shown,
                 first->place);
    }
    first = end;
  }
}

void LogAbsentDelegates(const Plan& plan, const Log& log) {
  for (const PlannedDelegate& delegate : plan.delegates) {
    if (!delegate.absence) continue;
    log.Write(delegate.requested ? LogLevel::kWarning : LogLevel::kInfo,
              fmt::format("Delegate {} is not available: {} [{}]", delegate.name, delegate.absence->reason,
                          delegate.absence->rule));
  }
}

// One line for each type of operator.
void LogBoardFailures(const Plan& plan, const Log& log) {
  std::map<std::string, std::vector<const PlannedNode*>> by_type;
  ForEachPlan(plan, [&](const Plan& each) {
    for (const PlannedNode& node : each.nodes) {
      if (node.fails_on_board) by_type[node.type].push_back(&node);
    }
  });
  for (const auto& [type, nodes] : by_type) {
    LogWarning(
        log,
        "{} has no CPU form of {}, so even if the model converts it would fail on the {} board: {}{} [board.missing]",
        plan.chip_runtime, type, plan.chip, ShortName(nodes[0]->name),
        nodes.size() > 1 ? fmt::format(" and {} more", nodes.size() - 1) : "");
  }
}

void LogHints(const Plan& plan, const Log& log) {
  if (plan.estimated_us_with_fp16) {
    const auto refused = std::ranges::count_if(plan.nodes, [](const PlannedNode& node) {
      return std::ranges::count(node.refusals, rule_id::kNeedsFp16, &Refusal::rule) != 0;
    });
    LogWarning(log, "{} in float32 {} the NPU for lack of --allow-fp16; the {}estimate is {} with it and {} without",
               Counted(refused, "operator"), refused == 1 ? "is off" : "are off", plan.simulated() ? "simulated " : "",
               FormatDuration(*plan.estimated_us_with_fp16), FormatDuration(plan.estimated_us));
  }

  if (std::ranges::count(plan.delegates, Device::kCpu, &PlannedDelegate::device) > 1) return;
  double portable_us = 0;
  for (const Segment& segment : plan.segments) portable_us += segment.device == Device::kCpu ? segment.estimated_us : 0;
  if (portable_us > kHeavyWorkUs) {
    LogWarning(log, "Heavy work runs on the portable kernels, which are slow; add cpu to --delegates");
  }
}

}  // namespace

void LogPlan(const Plan& plan, const Log& log) {
  if (!log.enabled(LogLevel::kWarning)) return;
  LogAbsentDelegates(plan, log);
  if (log.enabled(LogLevel::kInfo)) {
    std::vector<std::string> names;
    for (const PlannedDelegate& delegate : plan.delegates) {
      if (!delegate.absence) names.push_back(delegate.name);
    }
    LogInfo(log, "Mapping operators to {} by the {} policy", Join(names), plan.policy);
    LogEveryOperator(plan, log);
  } else {
    ForEachPlan(plan, [&](const Plan& each) { LogWarningsInBrief(each, log); });
  }
  for (size_t i = 0; i < plan.segments.size(); ++i) {
    const Segment& segment = plan.segments[i];
    LogDebug(log, "Segment {}: {}, {}, {} in, {} out", i, segment.delegate, Counted(segment.nodes.size(), "node"),
             Counted(segment.inputs.size(), "tensor"), segment.outputs.size());
  }
  LogBoardFailures(plan, log);
  LogHints(plan, log);
}

}  // namespace allot
