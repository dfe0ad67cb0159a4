#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/text.h"
#include "report/diagnosis_wording.h"
#include "report/table.h"
#include "report/wording.h"

namespace allot {
namespace {

std::string Headline(const Plan& plan) {
  const std::string cores = plan.npu_cores > 1 ? fmt::format(" with {} NPU cores", plan.npu_cores) : "";
  const std::string where = plan.simulated() ? fmt::format("a simulated {}{}", plan.chip, cores) : "this machine";
  const std::string how = plan.policy == "saved" ? "the saved plan" : fmt::format("the {} policy", plan.policy);
  if (!plan.runnable()) return fmt::format("The model cannot run. The rest of it, on {}, by {}:", where, how);
  const std::string trust = plan.estimate_error > 0 ? "give or take " + Percent(plan.estimate_error)
                            : plan.simulated()      ? "error unknown"
                            : plan.tuned            ? "from tuned costs"
                                                    : "a rough estimate; `allot bench` measures";
  return fmt::format("About {} on {} ({}), by {}", FormatDuration(plan.estimated_us), where, trust, how);
}

std::string ModelLine(const Plan& plan) {
  const auto folded = std::ranges::count_if(plan.operators, [](const PlannedOperator& op) { return !op.node; });
  const std::string_view set = plan.operator_set == "builtins" ? "builtin ones only"
                               : plan.operator_set == "onnx"   ? "from ONNX"
                               : plan.operator_set == "custom" ? "some of them custom"
                                                               : "some of them select-TF";
  return fmt::format("{}, {}{}; an arena of {}", Counted(plan.operators.size(), "operator"), set,
                     folded > 0 ? fmt::format("; {} folded away", folded) : "",
                     FormatBytes(static_cast<double>(plan.memory.arena_bytes)));
}

// Beside an accelerator, the CPU's delegates count as one.
std::string WorkLine(const Diagnosis& diagnosis) {
  const bool by_device = TargetOf(diagnosis.plan).device != Device::kCpu;
  std::vector<Share> shares;
  for (Share share : diagnosis.shares) {
    share.delegate = by_device ? "the " + ToUpper(Name(share.device)) : SpokenName(diagnosis.plan, share.delegate);
    const auto same = std::ranges::find(shares, share.delegate, &Share::delegate);
    if (same == shares.end()) {
      shares.push_back(share);
      continue;
    }
    same->operators += share.operators;
    same->work += share.work;
  }
  std::vector<std::string> parts;
  parts.reserve(shares.size());
  for (const Share& share : shares) {
    parts.push_back(fmt::format("{} on {} ({})", Percent(shares.size() == 1 ? 1 : share.work), share.delegate,
                                Counted(share.operators, "operator")));
  }
  return Join(parts);
}

std::string CrossingsLine(const Diagnosis& diagnosis) {
  if (diagnosis.crossings == 0) return TargetOf(diagnosis.plan).device == Device::kCpu ? "" : "none";
  return fmt::format("{}, with {} of tensors", diagnosis.crossings,
                     FormatBytes(static_cast<double>(diagnosis.crossing_bytes)));
}

std::string TimeLine(const Diagnosis& diagnosis) {
  const PlannedDelegate& target = TargetOf(diagnosis.plan);
  const bool on_cpu = target.device == Device::kCpu;
  const TimeSplit& time = diagnosis.time;
  const std::pair<std::string, double> terms[] = {{"input", time.input_us},
                                                  {ToUpper(Name(target.device)), time.target_us},
                                                  {"fallback", time.fallback_us},
                                                  {on_cpu ? "restarts" : "crossings", time.crossing_us},
                                                  {"output", time.output_us}};
  std::vector<std::string> parts;
  for (const auto& [name, us] : terms) {
    if (IsGain(us)) parts.push_back(name + " " + FormatDuration(us));
  }
  return Join(parts, " + ");
}

bool HasCures(const Diagnosis& diagnosis) {
  return std::ranges::count(diagnosis.causes, Cause::Kind::kFallback, &Cause::kind) > 0;
}

std::string CuredLine(const Diagnosis& diagnosis) {
  if (!HasCures(diagnosis)) return "";
  if (diagnosis.plan.policy == "saved") return "the saved plan holds each node in place; leave it out to see savings";
  const std::string state = diagnosis.cured_on_target ? "everything on " + SpokenName(diagnosis.plan, diagnosis.target)
                                                      : "every fallback cured";
  return fmt::format("{} with {}{}", FormatDuration(diagnosis.cured_us), state,
                     IsGain(diagnosis.plan.estimated_us - diagnosis.cured_us) ? "" : ", which is no faster");
}

std::string PolicyLine(const Diagnosis& diagnosis) {
  constexpr double kWorthTelling = 0.95;
  if (!diagnosis.cost_policy_us || *diagnosis.cost_policy_us > kWorthTelling * diagnosis.plan.estimated_us) return "";
  return FormatDuration(*diagnosis.cost_policy_us) + " with --policy cost, and no change to the model";
}

std::string BudgetLine(const Diagnosis& diagnosis) {
  if (!diagnosis.budget_us) return "";
  if (!diagnosis.plan.runnable()) return "FAIL: the model cannot run";
  const double budget_us = *diagnosis.budget_us;
  const double spare_us = budget_us - diagnosis.plan.estimated_us;
  const std::string budget = FormatDuration(budget_us);
  if (diagnosis.within_budget()) {
    const bool close = spare_us < diagnosis.plan.estimate_error * diagnosis.plan.estimated_us;
    return fmt::format("PASS: {} under {}{}", FormatDuration(spare_us), budget,
                       close ? ", which is within the estimate's error" : "");
  }
  const auto enough = std::ranges::find_if(
      diagnosis.causes, [&](const Cause& cause) { return cause.cure && cause.cure->total_after_us <= budget_us; });
  const auto count = enough - diagnosis.causes.begin() + 1;
  const std::string advice = enough == diagnosis.causes.end() ? "no cure of a fallback would meet it"
                             : count == 1                     ? "curing cause 1 would meet it"
                                          : fmt::format("curing causes 1 to {} would meet it", count);
  return fmt::format("FAIL: {} over {}; {}", FormatDuration(-spare_us), budget, advice);
}

std::string BoardLine(const Diagnosis& diagnosis) {
  if (diagnosis.fails_on_board.empty()) return "";
  return fmt::format("WARNING: even if it converts it would fail on the board, as {} cannot run {}",
                     diagnosis.plan.chip_runtime, CountTypes(diagnosis.plan, diagnosis.fails_on_board));
}

std::string BaselineLine(const Diagnosis& diagnosis) {
  if (!diagnosis.baseline) return "";
  const BaselineChanges& changes = *diagnosis.baseline;
  std::vector<NodeRef> nodes;
  nodes.reserve(changes.new_fallbacks.size());
  for (const BaselineChanges::Move& move : changes.new_fallbacks) nodes.push_back(move.where);
  std::string line = nodes.empty() ? "PASS: no new fallback"
                                   : fmt::format("FAIL: {} ({})", Counted(nodes.size(), "new fallback"),
                                                 CountTypes(diagnosis.plan, nodes));
  if (!changes.cured.empty()) line += fmt::format("; {} cured", changes.cured.size());
  return line + "; it took " + FormatDuration(changes.estimated_us);
}

}  // namespace

std::string VerdictText(const Diagnosis& diagnosis) {
  Table table("ll");
  const auto add = [&](const char* label, std::string line) {
    if (!line.empty()) table.Add({label, std::move(line)});
  };
  add("Model", ModelLine(diagnosis.plan));
  for (const PlannedDelegate& delegate : diagnosis.plan.delegates) {
    if (delegate.requested && delegate.absence) add("Absent", delegate.name + ": " + delegate.absence->reason);
  }
  add("Work", WorkLine(diagnosis));
  add("Crossings", CrossingsLine(diagnosis));
  add("Time", TimeLine(diagnosis));
  add("If cured", CuredLine(diagnosis));
  add("By cost", PolicyLine(diagnosis));
  add("Board", BoardLine(diagnosis));
  add("Budget", BudgetLine(diagnosis));
  add("Baseline", BaselineLine(diagnosis));
  return Printable(Headline(diagnosis.plan)) + '\n' + table.Render();
}

std::string SideBySideText(std::span<const Diagnosis> diagnoses) {
  Table table("l" + std::string(diagnoses.size(), 'r'));
  // A row that is empty for every chip is left out.
  const auto add = [&](const std::string& label, const std::function<std::string(const Diagnosis&)>& cell) {
    std::vector<std::string> row = {label};
    for (const Diagnosis& diagnosis : diagnoses) row.push_back(cell(diagnosis));
    if (std::ranges::count(row, "") < std::ssize(diagnoses)) table.Add(std::move(row));
  };
  const auto add_time = [&](const std::string& label, double TimeSplit::* part) {
    add(label, [&](const Diagnosis& d) { return d.time.*part > 0 ? FormatDuration(d.time.*part) : ""; });
  };
  const auto on_target = [](const Diagnosis& d) {
    const auto share = std::ranges::find(d.shares, d.target, &Share::delegate);
    return share == d.shares.end() ? Share() : *share;
  };
  const std::string target = SpokenName(diagnoses[0].plan, diagnoses[0].target);

  add("", [](const Diagnosis& d) { return d.plan.chip; });
  add("Time",
      [](const Diagnosis& d) { return d.plan.runnable() ? FormatDuration(d.plan.estimated_us) : "cannot run"; });
  add_time("  input", &TimeSplit::input_us);
  add_time("  on " + target, &TimeSplit::target_us);
  add_time("  fallback", &TimeSplit::fallback_us);
  add_time("  crossings", &TimeSplit::crossing_us);
  add_time("  output", &TimeSplit::output_us);
  add("Known error",
      [](const Diagnosis& d) { return d.plan.estimate_error > 0 ? Percent(d.plan.estimate_error) : ""; });
  add("If cured", [](const Diagnosis& d) { return HasCures(d) ? FormatDuration(d.cured_us) : ""; });
  add("Work on " + target, [&](const Diagnosis& d) { return Percent(on_target(d).work); });
  add("Operators there", [&](const Diagnosis& d) { return std::to_string(on_target(d).operators); });
  add("Crossings", [](const Diagnosis& d) { return std::to_string(d.crossings); });
  add("On the board", [](const Diagnosis& d) { return d.fails_on_board.empty() ? "" : "would fail"; });
  add("Budget", [](const Diagnosis& d) { return !d.budget_us ? "" : d.within_budget() ? "PASS" : "FAIL"; });
  add("Baseline", [](const Diagnosis& d) {
    return !d.baseline ? "" : d.baseline->new_fallbacks.empty() ? "PASS" : "FAIL";
  });
  return fmt::format("Simulated chips, by the {} policy\n{}", diagnoses[0].plan.policy, table.Render());
}

}  // namespace allot
