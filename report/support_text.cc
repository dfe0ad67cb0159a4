#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "allot/tools/report.h"
#include "core/precision.h"
#include "core/text.h"
#include "report/table.h"

namespace allot {
namespace {

std::string ListOf(const std::vector<Precision>& precisions) {
  if (std::ranges::includes(precisions, kMovable.members())) return "any type";
  if (std::ranges::includes(precisions, kFixedSize.members())) return "any but string";
  std::vector<std::string> names;
  names.reserve(precisions.size());
  for (const Precision precision : precisions) names.emplace_back(Name(precision));
  return Join(names, " ");
}

constexpr std::string_view kLegend =
    "\nA star marks an operator with rules of its own, which `allot ops OPERATOR` lists.\n"
    "An operator with a float32 fallback also runs in every quantized precision and in fp16, between conversions.\n";

// The header, and then a row for each operator.
std::vector<std::vector<std::string>> OverviewRows(std::span<const DelegateSupportInfo> tables) {
  std::set<std::string> types;
  std::vector<std::vector<std::string>> rows = {{"operator"}};
  for (const DelegateSupportInfo& table : tables) {
    rows[0].push_back(table.delegate);
    for (const OperatorSupportInfo& op : table.operators) types.insert(op.type);
  }
  for (const std::string& type : types) {
    std::vector<std::string>& row = rows.emplace_back(1, type);
    for (const DelegateSupportInfo& table : tables) {
      const auto op = std::ranges::find(table.operators, type, &OperatorSupportInfo::type);
      row.push_back(op == table.operators.end() ? "-" : ListOf(op->precisions) + (op->rules.empty() ? "" : " *"));
    }
  }
  return rows;
}

std::string Overview(std::span<const DelegateSupportInfo> tables) {
  Table overview(std::string(1 + tables.size(), 'l'));
  for (std::vector<std::string>& row : OverviewRows(tables)) overview.Add(std::move(row));
  return overview.Render(0) + std::string(kLegend);
}

std::string Details(const DelegateSupportInfo& table) {
  if (table.operators.empty()) return fmt::format("{}: not supported\n", table.delegate);
  std::string text;
  for (const OperatorSupportInfo& op : table.operators) {
    text += fmt::format("{}: {} in {}\n", table.delegate, Printable(op.type), ListOf(op.precisions));
    if (!op.through_float.empty()) text += fmt::format("  through float32: {}\n", ListOf(op.through_float));
    Table rules("lll");
    for (const auto* list : {&op.rules, &table.common_rules}) {
      for (const RuleInfo& rule : *list) rules.Add({rule.id, rule.requirement, "(" + rule.remedy + ")"});
    }
    text += rules.Render();
  }
  return text;
}

}  // namespace

std::string SupportMarkdown(std::span<const DelegateSupportInfo> tables) {
  std::string text;
  for (const std::vector<std::string>& row : OverviewRows(tables)) {
    const bool is_header = text.empty();
    text += "| " + Join(row, " | ") + " |\n";
    if (is_header) text += "|" + Join(std::vector<std::string>(row.size(), "---"), "|") + "|\n";
  }
  return text + std::string(kLegend);
}

std::string SupportText(std::span<const DelegateSupportInfo> tables, bool with_rules) {
  if (!with_rules) return Overview(tables);
  std::vector<std::string> sections;
  for (const DelegateSupportInfo& table : tables) sections.push_back(Details(table));
  return Join(sections, "\n");
}

}  // namespace allot
