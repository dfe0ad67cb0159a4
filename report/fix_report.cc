#include <fmt/core.h>

#include <set>

#include "allot/tools/fix.h"
#include "core/text.h"
#include "report/json.h"
#include "report/table.h"

namespace allot {
namespace {

std::string Percentage(double fraction) { return fmt::format("{:.3g}%", 100 * fraction); }

std::vector<std::string> TypesOf(const Cause& cause, const Plan& plan) {
  std::set<std::string> types;
  for (const Cause::Site& site : cause.sites) types.insert(site.where.NodeIn(plan).type);
  return {types.begin(), types.end()};
}

std::string FiguresText(const FixReport& report) {
  const Plan& plan = report.remaining.plan;
  Table table("lrr");
  table.Add({"", "before", "after"});
  const auto add = [&](const std::string& title, auto describe) {
    table.Add({title, describe(report.before), describe(report.after)});
  };
  add("Fallbacks", [](const FixFigures& f) { return std::to_string(f.fallbacks); });
  if (plan.simulated())
    add("Failures on the board", [](const FixFigures& f) { return std::to_string(f.board_failures); });
  add("Segments on " + report.remaining.target, [](const FixFigures& f) { return std::to_string(f.segments); });
  add("Crossings", [](const FixFigures& f) { return std::to_string(f.crossings); });
  add(plan.simulated() ? "Time, simulated " + plan.chip : "Time, estimated",
      [](const FixFigures& f) { return FormatDuration(f.estimated_us); });
  add("Memory", [](const FixFigures& f) { return FormatBytes(static_cast<double>(f.memory_bytes)); });
  if (report.before.reference_error)
    add("RMS error against the reference",
        [](const FixFigures& f) { return Percentage(f.reference_error.value_or(0)); });
  table.Add({"Largest change of an output, " + Counted(report.samples, "sample"), "", Percentage(report.error)});
  return table.Render() +
         (report.tail ? "  The figures after are without the tail, which the application runs.\n" : "");
}

std::string RewritesText(const FixReport& report, bool kept) {
  Table table("lll");
  for (const TriedRewrite& rewrite : report.rewrites) {
    if (rewrite.dropped_because.empty() != kept) continue;
    const std::string nodes =
        rewrite.nodes.size() == 1 ? Abbreviate(rewrite.nodes[0]) : Counted(rewrite.nodes.size(), "node");
    table.Add({rewrite.name, nodes, kept ? rewrite.summary : rewrite.dropped_because});
  }
  return table.Render();
}

std::string RemainingText(const Diagnosis& diagnosis) {
  Table table("lll");
  for (const Cause& cause : diagnosis.causes) {
    if (cause.kind == Cause::Kind::kChoice) continue;
    const bool fails = std::ranges::any_of(
        cause.sites, [&](const auto& site) { return site.where.NodeIn(diagnosis.plan).fails_on_board; });
    table.Add({cause.rule, Counted(cause.sites.size(), "node"),
               Join(TypesOf(cause, diagnosis.plan)) + (fails ? "; fails on the board" : "")});
  }
  return table.Render();
}

Json FiguresJson(const FixFigures& figures) {
  return {{"fallbacks", figures.fallbacks},
          {"board_failures", figures.board_failures},
          {"segments", figures.segments},
          {"crossings", figures.crossings},
          {"estimated_us", figures.estimated_us},
          {"memory_bytes", figures.memory_bytes},
          {"reference_error", OrNull(figures.reference_error)}};
}

}  // namespace

std::string FixText(const FixReport& report) {
  const auto section = [](const std::string& title, const std::string& rows) {
    return rows.empty() ? "" : title + "\n" + rows + "\n";
  };
  const std::string kept = RewritesText(report, true);
  return (kept.empty() ? "No rewrite was kept.\n\n" : section("Rewritten", kept)) +
         section("Tried and dropped", RewritesText(report, false)) +
         section("Not cured", RemainingText(report.remaining)) + FiguresText(report);
}

std::string FixJson(const FixReport& report) {
  const Plan& plan = report.remaining.plan;
  const auto rewrite = [](const TriedRewrite& tried) -> Json {
    return {{"name", tried.name},
            {"nodes", tried.nodes},
            {"kept", tried.dropped_because.empty()},
            {"dropped_because", OrNull(tried.dropped_because)}};
  };
  const auto cause = [&](const Cause& left) -> Json {
    const auto name = [&](const Cause::Site& site) { return site.where.NodeIn(plan).name; };
    return {{"rule", left.rule},
            {"types", TypesOf(left, plan)},
            {"nodes", ListOf(left.sites, name)},
            {"remedy", left.remedy}};
  };
  return Dump({{"kind", "allot-fix"},
               {"format", 1},
               {"chip", OrNull(plan.chip)},
               {"simulated", plan.simulated()},
               {"policy", plan.policy},
               {"rewrites", ListOf(report.rewrites, rewrite)},
               {"before", FiguresJson(report.before)},
               {"after", FiguresJson(report.after)},
               {"error", report.error},
               {"samples", report.samples},
               {"split_tail", report.tail.has_value()},
               {"remaining", ListOf(report.remaining.causes, cause)}});
}

}  // namespace allot
