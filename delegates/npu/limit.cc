#include "delegates/npu/limit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace allot::npu {
namespace {

std::string Spell(double number) { return fmt::format("{:.9g}", number); }

}  // namespace

std::string Limit::Describe() const {
  std::vector<std::string> parts;
  if (!one_of.empty()) {
    std::vector<std::string> values;
    std::ranges::transform(one_of, std::back_inserter(values), Spell);
    parts.push_back(Enumerate(values, "or"));
  }
  if (multiple_of) parts.push_back(*multiple_of == 1 ? "a whole number" : "a multiple of " + Spell(*multiple_of));
  if (min && max) parts.push_back(fmt::format("from {} to {}", Spell(*min), Spell(*max)));
  if (min && !max) parts.push_back("at least " + Spell(*min));
  if (!min && max) parts.push_back("at most " + Spell(*max));
  return Join(parts, " ");
}

std::optional<double> Limit::FindBreach(const NodeView& node) const {
  for (const double value : measure->of(node)) {
    const bool listed = one_of.empty() || std::ranges::count(one_of, value) != 0;
    const bool divides = !multiple_of || std::fmod(value, *multiple_of) == 0;
    if (!listed || !divides || value < min.value_or(value) || value > max.value_or(value)) return value;
  }
  return {};
}

Rule RuleFromLimit(const Limit& limit, const std::optional<Limit>& unless) {
  return {
      .requirement = fmt::format("{} must be {}", limit.measure->label, limit.Describe()),
      .check = [limit, unless](const NodeView& node) -> Violation {
        const std::optional<double> breach = limit.FindBreach(node);
        if (!breach || (unless && !unless->FindBreach(node))) return {};
        return fmt::format("is {:.6g}", *breach);
      },
      .exemption = unless ? fmt::format("{} is {}", unless->measure->label, unless->Describe()) : "",
  };
}

}  // namespace allot::npu
