#include "edit/fix/search.h"

#include <algorithm>

#include "core/error.h"

namespace allot::edit {
namespace {

// Dropping steps one by one replays all the others each time.
constexpr size_t kMostDroppedSingly = 64;

// How many rules the node and those that were made of it break.
size_t RulesBrokenUnder(const std::string& name, const Verdict& verdict) {
  size_t count = 0;
  for (const auto& [node, rules] : verdict.broken_rules)
    count += node == name || node.starts_with(name + "/") ? rules.size() : 0;
  return count;
}

// The first variant that breaks the fewest rules.
std::optional<Step> BestAttempt(const Draft& draft, Step step, const Options& options) {
  std::optional<Step> best;
  size_t least = std::numeric_limits<size_t>::max();
  for (; step.attempt < step.rewrite->attempts && least > 0; ++step.attempt) {
    const std::optional<Draft> next = draft.After(step);
    if (!next) continue;
    if (step.rewrite->attempts == 1) return step;
    const Result<Verdict> verdict = next->Judge(options);
    if (!verdict.ok() || RulesBrokenUnder(step.node, *verdict) >= least) continue;
    least = RulesBrokenUnder(step.node, *verdict);
    best = step;
  }
  return best;
}

class Searcher {
 public:
  Searcher(const Draft& original, const Options& options) : original_(original), options_(options) {}

  // A step may pay only together with others, so all that fit are taken first, and then those that do not are dropped.
  Status Run(std::span<const Rewrite* const> rewrites, Rewrite::Stage stage) {
    const std::vector<Step> earlier = search_.kept;
    Draft draft = original_.After(earlier);
    ALLOT_ASSIGN(const Verdict start, draft.Judge(options_));
    verdict_ = start;
    for (const Rewrite* rewrite : rewrites) {
      if (rewrite->stage == stage) TakeAll(*rewrite, draft);
    }
    if (search_.kept.size() == earlier.size()) return {};

    for (const Rewrite* rewrite : rewrites) DropUnlessWorse([&](const Step& step) { return step.rewrite == rewrite; });
    const std::vector<Step> singles = search_.kept.size() <= kMostDroppedSingly ? search_.kept : std::vector<Step>();
    for (auto single = singles.rbegin(); single != singles.rend(); ++single)
      DropUnlessWorse([&](const Step& step) { return step.rewrite == single->rewrite && step.node == single->node; });
    DropUnlessWorse([&](const Step& step) { return step.rewrite->stage == stage; });
    return {};
  }

  const Search& search() const { return search_; }

 private:
  void TakeAll(const Rewrite& rewrite, Draft& draft) {
    const auto refused = verdict_.refused();
    std::vector<Step> steps;
    Draft next = draft;
    for (const Node& node : draft.graph().nodes) {
      const auto rules = verdict_.broken_rules.find(node.name);
      if (rules == verdict_.broken_rules.end() || !Addresses(rewrite, {draft.graph(), node}, rules->second)) continue;
      if (const std::optional<Step> step = BestAttempt(next, {&rewrite, node.name, 0, refused}, options_))
        next = *next.After(steps.emplace_back(*step));
      if (rewrite.stage == Rewrite::Stage::kTail && !steps.empty()) break;  // One step does all of it.
    }
    if (steps.empty()) return;
    const Result<Verdict> verdict = next.Judge(options_);
    if (!verdict.ok()) return;
    search_.kept.insert(search_.kept.end(), steps.begin(), steps.end());
    draft = std::move(next);
    verdict_ = *verdict;
  }

  template <typename Predicate>
  void DropUnlessWorse(Predicate is_chosen) {
    std::vector<Step> others = search_.kept;
    if (std::erase_if(others, is_chosen) == 0) return;
    const Result<Verdict> without = original_.After(others).Judge(options_);
    if (!without.ok() || verdict_.IsBetterThan(*without)) return;
    std::ranges::copy_if(search_.kept, std::back_inserter(search_.unprofitable), is_chosen);
    search_.kept = std::move(others);
    verdict_ = *without;
  }

  const Draft& original_;
  const Options& options_;
  Search search_;
  Verdict verdict_;  // With the steps that are kept.
};

}  // namespace

Result<Search> FindSteps(const Draft& original, const Options& options, std::span<const Rewrite* const> rewrites) {
  Searcher searcher(original, options);
  ALLOT_TRY(searcher.Run(rewrites, Rewrite::Stage::kLayers));
  ALLOT_TRY(searcher.Run(rewrites, Rewrite::Stage::kTail));
  return searcher.search();
}

}  // namespace allot::edit
