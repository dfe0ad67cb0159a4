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
  if (std::ranges::includes(precisions, kFixedSize.members())) return "any type";
  std::vector<std::string> names;
  names.reserve(precisions.size());
  for (const Precision precision : precisions) names.emplace_back(Name(precision));
  return Join(names, " ");
}

std::string Overview(std::span<const DelegateSupportInfo> tables) {
  std::set<std::string> types;
  std::vector<std::string> header = {"operator"};
  for (const DelegateSupportInfo& table : tables) {
    header.push_back(table.delegate);
    for (const OperatorSupportInfo& op : table.operators) types.insert(op.type);
  }
  Table overview(std::string(header.size(), 'l'));
  overview.Add(header);
  for (const std::string& type : types) {
    std::vector<std::string> row = {type};
    for (const DelegateSupportInfo& table : tables) {
      const auto op = std::ranges::find(table.operators, type, &OperatorSupportInfo::type);
      row.push_back(op == table.operators.end() ? "-" : ListOf(op->precisions) + (op->rules.empty() ? "" : " *"));
    }
    overview.Add(row);
  }
  return overview.Render(0) +
         "\n* has rules of its own; `allot ops OPERATOR` lists them.\n"
         "An operator with a float32 fallback also runs in every quantized precision, between conversions.\n";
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

std::string SupportText(std::span<const DelegateSupportInfo> tables, bool with_rules) {
  if (!with_rules) return Overview(tables);
  std::vector<std::string> sections;
  for (const DelegateSupportInfo& table : tables) sections.push_back(Details(table));
  return Join(sections, "\n");
}

}  // namespace allot
