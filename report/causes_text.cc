#include <fmt/core.h>

#include <algorithm>

#include "core/support.h"
#include "core/text.h"
#include "report/diagnosis_wording.h"
#include "report/neighbours.h"
#include "report/table.h"
#include "report/wording.h"

namespace allot {
namespace {

class CauseWriter {
 public:
  CauseWriter(const Diagnosis& diagnosis, bool all) : diagnosis_(diagnosis), plan_(diagnosis.plan), all_(all) {}

  std::string Unsupported() const {
    std::string text;
    for (const size_t index : OfKind(Cause::Kind::kUnsupported)) {
      const Cause& cause = diagnosis_.causes[index];
      text += Entry(index, "Nothing can run " + CountTypes(plan_, NodesOf(cause)), Details(cause, true));
    }
    return text.empty() ? "" : "\nUnsupported operators\n" + text;
  }

  std::string Fallbacks() const {
    const std::vector<size_t> fallbacks = OfKind(Cause::Kind::kFallback);
    if (fallbacks.empty()) return "";
    const size_t in_full = all_ ? fallbacks.size() : CountWorthDetail(fallbacks);
    std::string text = "\nFallbacks, by the time that curing each would save\n";
    for (const size_t index : std::span(fallbacks).first(in_full)) {
      const Cause& cause = diagnosis_.causes[index];
      Table details("ll");
      details.Add({"Saves", Saving(cause)});
      details = Details(cause, all_, std::move(details));
      details.Add({"Then", fmt::format("the model takes {}{}", FormatDuration(CureOf(cause).total_after_us),
                                       index == fallbacks[0] ? "" : ", with the causes above cured too")});
      text += Entry(
          index, fmt::format("{} refused by {}", CountTypes(plan_, NodesOf(cause)), SpokenName(plan_, cause.delegate)),
          details);
    }
    return in_full == fallbacks.size() ? text : text + InBrief(std::span(fallbacks).subspan(in_full));
  }

  std::string Choices() const {
    std::string text;
    for (const size_t index : OfKind(Cause::Kind::kChoice)) {
      const Cause& cause = diagnosis_.causes[index];
      text += Entry(index,
                    fmt::format("{} kept off {}", CountTypes(plan_, NodesOf(cause)), SpokenName(plan_, cause.delegate)),
                    Details(cause, all_));
    }
    return text.empty() ? "" : "\nPlaced elsewhere by choice, with nothing to cure\n" + text;
  }

 private:
  std::vector<size_t> OfKind(Cause::Kind kind) const {
    std::vector<size_t> indices;
    for (size_t i = 0; i < diagnosis_.causes.size(); ++i) {
      if (diagnosis_.causes[i].kind == kind) indices.push_back(i);
    }
    return indices;
  }

  std::string Entry(size_t index, const std::string& title, const Table& details) const {
    return fmt::format("\n{}. {} [{}]\n{}", index + 1, Printable(title), Printable(diagnosis_.causes[index].rule),
                       details.Render(3));
  }

  // The first few, but not those at the end that could never save much.
  size_t CountWorthDetail(const std::vector<size_t>& fallbacks) const {
    constexpr size_t kMost = 5;
    constexpr double kLeastShare = 0.02;
    size_t count = std::min(fallbacks.size(), kMost);
    for (; count > 1; --count) {
      const Cause::Cure cure = CureOf(diagnosis_.causes[fallbacks[count - 1]]);
      if (std::max(cure.best_us(), cure.saved_last_us) >= kLeastShare * plan_.estimated_us) break;
    }
    return count;
  }

  std::string InBrief(std::span<const size_t> fallbacks) const {
    Table table("rrrllll");
    table.Add({"", "saves", "if last", "refused by", "operators", "rule"});
    for (const size_t index : fallbacks) {
      const Cause& cause = diagnosis_.causes[index];
      table.Add({fmt::format("{}.", index + 1), DescribeBestSaving(CureOf(cause)),
                 DescribeSaving(CureOf(cause).saved_last_us), cause.delegate, CountTypes(plan_, NodesOf(cause)),
                 cause.rule, FailsOnBoard(cause) ? "fails on the board" : ""});
    }
    return "\nThe other fallbacks, which --all gives in full\n" + table.Render();
  }

  bool FailsOnBoard(const Cause& cause) const {
    return cause.delegate == diagnosis_.target &&
           std::ranges::any_of(cause.sites, [&](const auto& site) { return site.where.NodeIn(plan_).fails_on_board; });
  }

  // What it saves alone, and then each larger saving that needs other cures too.
  std::string Saving(const Cause& cause) const {
    constexpr double kClearlyMore = 1.25;
    const Cause::Cure cure = CureOf(cause);
    const auto with_share = [&](double us) {
      return fmt::format("{} ({})", FormatDuration(us), Percent(us / plan_.estimated_us));
    };
    std::string text = IsGain(cure.saved_us) ? with_share(cure.saved_us)
                       : IsGain(-cure.saved_us)
                           ? fmt::format("nothing alone (it adds {})", FormatDuration(-cure.saved_us))
                           : "nothing alone";
    if (IsGain(cure.saved_with_others_us - std::max(cure.saved_us, 0.0))) {
      text += fmt::format("; {} if its nodes are also rid of {}", with_share(cure.saved_with_others_us),
                          Numbers(cause.shares_nodes_with));
    }
    if (IsGain(cure.saved_last_us - kClearlyMore * std::max(cure.best_us(), 0.0)))
      text += fmt::format("; {} if it is the last cause left", FormatDuration(cure.saved_last_us));
    return text;
  }

  static std::string Numbers(const std::vector<int>& causes) {
    constexpr size_t kMostListed = 4;
    if (causes.size() > kMostListed) return Counted(causes.size(), "other cause");
    std::vector<std::string> numbers;
    numbers.reserve(causes.size());
    for (const int cause : causes) numbers.push_back(std::to_string(cause + 1));
    return (causes.size() == 1 ? "cause " : "causes ") + Enumerate(numbers, "and");
  }

  void AddSite(const Cause::Site& site, Table& table) const {
    const Plan& plan = site.where.PlanIn(plan_);
    const PlannedNode& node = site.where.NodeIn(plan_);
    const auto first = [&](const std::vector<int>& tensors) {
      return tensors.empty() ? "nothing" : ToString(plan.tensors[tensors[0]]);
    };
    std::string line = fmt::format("#{} {}: {} -> {}", PositionOf(plan_, site.where), NodeLabel(node.type, node.name),
                                   first(node.inputs), first(node.outputs));
    if (node.segment) {
      line += fmt::format(", {} on the {}", FormatDuration(TimeWithoutSubgraphs(node)),
                          ToUpper(Name(plan.segments[*node.segment].device)));
    }
    table.Add({"Node", std::move(line)});
    table.Add({"", DescribeNeighbours(plan, site.producers, site.consumers)});
  }

  // Adds to `table`. The slowest node stands for the cause, unless `every_node` is to be told.
  Table Details(const Cause& cause, bool every_node, Table table = Table("ll")) const {
    std::string_view told;
    for (const Cause::Site& site : std::span(cause.sites).first(every_node ? cause.sites.size() : 1)) {
      if (site.refusal.reason != told) table.Add({"Why", site.refusal.reason});
      told = site.refusal.reason;
      AddSite(site, table);
    }
    if (!every_node && cause.sites.size() > 1) table.Add({"Others", OtherNodes(cause)});
    if (!cause.stranded.empty()) {
      double us = 0;
      for (const NodeRef& where : cause.stranded) us += TimeWithoutSubgraphs(where.NodeIn(plan_));
      table.Add(
          {"Effect", fmt::format("{}'s only segment ends here, so it loses {} too, worth {} [{}]",
                                 SpokenName(plan_, cause.delegate), Counted(cause.stranded.size(), "later operator"),
                                 FormatDuration(us), rule_id::kSingleSegment)});
    }
    if (FailsOnBoard(cause)) table.Add({"Board", plan_.chip_runtime + " has no CPU form of it, so it must be cured"});
    table.Add({"Remedy", cause.remedy});
    if (!cause.fix.empty()) table.Add({"Fix", cause.fix});
    return table;
  }

  std::string OtherNodes(const Cause& cause) const {
    constexpr size_t kMostListed = 3;
    std::vector<std::string> names;
    for (size_t i = 1; i < cause.sites.size() && i <= kMostListed; ++i) {
      const NodeRef& where = cause.sites[i].where;
      names.push_back(fmt::format("#{} {}", PositionOf(plan_, where), Abbreviate(ShortName(where.NodeIn(plan_).name))));
    }
    if (const size_t left = cause.sites.size() - 1 - names.size(); left > 0)
      names.push_back(fmt::format("{} more", left));
    return Enumerate(names, "and");
  }

  const Diagnosis& diagnosis_;
  const Plan& plan_;
  bool all_;
};

}  // namespace

std::string CausesText(const Diagnosis& diagnosis, bool all) {
  if (diagnosis.causes.empty()) return "\nNothing falls back.\n";
  const CauseWriter writer(diagnosis, all);
  return writer.Unsupported() + writer.Fallbacks() + writer.Choices();
}

}  // namespace allot
