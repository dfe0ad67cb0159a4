#include "allot/tools/fix.h"

#include <algorithm>

#include "allot/tools/edit.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/text.h"
#include "edit/fix/checker.h"
#include "edit/fix/ranking_tail.h"
#include "edit/fix/search.h"

namespace allot {
namespace edit {
namespace {

FixFigures FiguresOf(const Diagnosis& diagnosis) {
  const Plan& plan = diagnosis.plan;
  FixFigures figures = {
      .board_failures = diagnosis.fails_on_board.size(),
      .segments = static_cast<size_t>(std::ranges::count(plan.segments, diagnosis.target, &Segment::delegate)),
      .crossings = diagnosis.crossings,
      .estimated_us = plan.estimated_us,
      .memory_bytes = plan.memory.arena_bytes + plan.memory.delegate_bytes};
  for (const Share& share : diagnosis.shares)
    figures.fallbacks += share.delegate == diagnosis.target ? 0 : share.operators;
  return figures;
}

Result<std::vector<const Rewrite*>> ChooseRewrites(const FixOptions& fix) {
  std::vector<const Rewrite*> chosen;
  std::vector<std::string> names;
  for (const Rewrite& rewrite : Catalogue()) {
    const bool is_split_off = fix.split_tail && rewrite.stage == Rewrite::Stage::kTail;
    if (std::ranges::count(fix.skip, names.emplace_back(rewrite.name)) == 0 && !is_split_off)
      chosen.push_back(&rewrite);
  }
  for (const std::string& name : fix.skip) {
    ALLOT_REQUIRE(std::ranges::count(names, name) != 0, kInvalidArgument, "there is no rewrite '{}'{}", name,
                  Suggestion(name, names));
  }
  return chosen;
}

class Fixer {
 public:
  Fixer(const Model& model, const Options& options, const FixOptions& fix, Checker checker)
      : options_(options), fix_(fix), checker_(std::move(checker)), original_(model), report_{model} {
    agreement_.reference_error = checker_.original_reference_error();
  }

  Result<FixReport> Run(std::vector<const Rewrite*> rewrites) {
    ALLOT_ASSIGN(const Diagnosis before, Diagnose(report_.model, options_));
    report_.before = FiguresOf(before);
    report_.before.reference_error = agreement_.reference_error;
    ALLOT_TRY(CureFallbacks(rewrites));
    if (fix_.reference) ALLOT_TRY(ImproveAccuracy(rewrites));
    Record(steps_, "");

    const Draft fixed = original_.After(steps_);
    if (!steps_.empty()) {
      ALLOT_ASSIGN(report_.model, Seal(fixed.AsModel().module()));
    }
    if (fix_.split_tail) ALLOT_TRY(SplitTail(fixed));
    ALLOT_ASSIGN(report_.remaining, Diagnose(report_.model, options_));
    report_.after = FiguresOf(report_.remaining);
    report_.after.reference_error = agreement_.reference_error;
    report_.error = agreement_.error;
    report_.samples = checker_.sample_count();
    return report_;
  }

 private:
  // What is checked is the file that would be written.
  Result<Agreement> Check(std::span<const Step> steps) const {
    ALLOT_ASSIGN(const Model model, Seal(original_.After(steps).AsModel().module()));
    return checker_.Check(model);
  }

  // Why the outcome of a check is no good, or nothing.
  std::string Objection(const Result<Agreement>& checked) const {
    if (!checked.ok()) return "the result does not run: " + checked.error().message;
    if (checked->within_tolerance || checked->reference_error < report_.before.reference_error) return "";
    return fmt::format("an output moves by {:.2g}% of its peak", 100 * checked->error);
  }

  // Searches again without the first rewrite that spoils the outputs, until none does.
  Status CureFallbacks(std::vector<const Rewrite*> rewrites) {
    while (true) {
      ALLOT_ASSIGN(const Search search, FindSteps(original_, options_, rewrites));
      const std::span<const Step> steps = search.kept;
      const Result<Agreement> checked = steps.empty() ? Result(agreement_) : Check(steps);
      if (Objection(checked).empty()) {
        Record(search.unprofitable, "it saves no time");
        steps_ = search.kept;
        agreement_ = *checked;
        return {};
      }
      for (auto first = steps.begin();;) {
        const auto last =
            std::find_if(first, steps.end(), [&](const Step& step) { return step.rewrite != first->rewrite; });
        if (const std::string objection = Objection(last == steps.end() ? checked : Check({steps.begin(), last}));
            !objection.empty()) {
          Record({first, last}, objection);
          std::erase(rewrites, first->rewrite);
          break;
        }
        first = last;
      }
    }
  }

  Status ImproveAccuracy(std::span<const Rewrite* const> rewrites) {
    constexpr double kClearlyLess = 0.99;
    const Draft start = original_.After(steps_);
    for (const Rewrite* rewrite : rewrites) {
      if (rewrite->stage != Rewrite::Stage::kAccuracy) continue;
      for (const Node& node : start.graph().nodes) {
        const Step step = {rewrite, node.name, 0, Verdict().refused()};
        if (!start.After(step)) continue;
        steps_.push_back(step);
        ALLOT_ASSIGN(const Agreement checked, Check(steps_));
        if (checked.reference_error < kClearlyLess * agreement_.reference_error.value_or(0)) {
          agreement_ = checked;
        } else {
          steps_.pop_back();
          Record({&step, 1}, "it comes no closer to the reference");
        }
      }
    }
    return {};
  }

  Status SplitTail(const Draft& draft) {
    const Graph& graph = draft.graph();
    ALLOT_ASSIGN(const Verdict verdict, draft.Judge(options_));
    const std::vector<bool> in_tail = FindRankingTail(graph, *verdict.refused());
    const std::vector<int> writers = Writers(graph);
    std::vector<std::string> border;
    for (size_t i = 0; i < graph.nodes.size(); ++i) {
      ForEachInput(graph.nodes[i], [&](int input) {
        const std::string name = fmt::format("#{}", input);
        const bool crosses = in_tail[i] && writers[input] != kNoNode && !in_tail[writers[input]];
        if (crosses && std::ranges::count(border, name) == 0) border.push_back(name);
      });
    }
    ALLOT_REQUIRE(!border.empty(), kInvalidInput, "the model has no top-k or suppression tail to split off");
    ALLOT_ASSIGN(const ModelHalves halves, SplitModel(draft.AsModel(), border));
    report_.model = halves.front;
    report_.tail = halves.back;
    return {};
  }

  void Record(std::span<const Step> steps, const std::string& dropped_because) {
    for (const Step& step : steps) {
      auto entry = std::ranges::find_if(report_.rewrites, [&](const TriedRewrite& tried) {
        return tried.name == step.rewrite->name && tried.dropped_because == dropped_because;
      });
      if (entry == report_.rewrites.end())
        entry = report_.rewrites.insert(entry, {step.rewrite->name, step.rewrite->summary, {}, dropped_because});
      entry->nodes.push_back(step.node);
    }
  }

  const Options& options_;
  const FixOptions& fix_;
  Checker checker_;
  Draft original_;
  FixReport report_;
  std::vector<Step> steps_;
  Agreement agreement_;  // With those steps.
};

// The first rewrite that fits the node, if any.
const Rewrite* RewriteFor(const Draft& draft, const Step& site, const NodeView& node, const std::string& rule) {
  for (const Rewrite& rewrite : Catalogue()) {
    if (rewrite.rules.empty() || !Addresses(rewrite, node, {rule})) continue;
    for (int attempt = 0; attempt < rewrite.attempts; ++attempt) {
      if (draft.After({&rewrite, site.node, attempt, site.refused})) return &rewrite;
    }
  }
  return nullptr;
}

}  // namespace
}  // namespace edit

Result<FixReport> Fix(const Model& model, const Options& options, const FixOptions& fix) {
  return Guarded([&]() -> Result<FixReport> {
    ALLOT_REQUIRE(
        options.signature.empty() && options.input_shapes.empty() && !options.plan, kInvalidArgument,
        "fix works on the main graph at its own shapes, so it takes no signature, input shapes or saved plan");
    ALLOT_ASSIGN(std::vector<const edit::Rewrite*> rewrites, edit::ChooseRewrites(fix));
    ALLOT_ASSIGN(edit::Checker checker, edit::Checker::Create(model, fix, options.threads));
    Options quiet = options;  // The model is placed many times.
    quiet.log = {};
    return edit::Fixer(model, quiet, fix, std::move(checker)).Run(std::move(rewrites));
  });
}

Status MarkFixable(const Model& model, Diagnosis& diagnosis) {
  return Guarded([&]() -> Status {
    const Plan& plan = diagnosis.plan;
    if (diagnosis.causes.empty() || !plan.simulated() || plan.graph != 0 || !plan.runnable()) return {};
    const edit::Draft draft(model);
    const auto node_at = [&](const Cause::Site& site) -> const Node* {
      const std::vector<int>& sources = site.where.NodeIn(plan).operators;
      if (!site.where.path.empty() || sources.empty()) return nullptr;
      const auto node = std::ranges::find_if(draft.graph().nodes, [&](const Node& each) {
        // An ONNX operator may have several nodes.
        return each.sources == std::vector{sources.back()} &&
               (each.onnx_type.empty() || each.outputs == site.where.NodeIn(plan).outputs);
      });
      return node == draft.graph().nodes.end() ? nullptr : &*node;
    };
    auto refused = std::make_shared<std::set<std::string>>();
    for (const Cause& cause : diagnosis.causes) {
      for (const Cause::Site& site : cause.sites) {
        if (const Node* node = node_at(site)) refused->insert(node->name);
      }
    }
    for (Cause& cause : diagnosis.causes) {
      constexpr size_t kMostSitesTried = 4;
      const edit::Rewrite* rewrite = nullptr;
      for (size_t i = 0; i < std::min(cause.sites.size(), kMostSitesTried) && !rewrite; ++i) {
        const Node* node = cause.kind == Cause::Kind::kFallback ? node_at(cause.sites[i]) : nullptr;
        if (node)
          rewrite = edit::RewriteFor(draft, {nullptr, node->name, 0, refused}, {draft.graph(), *node}, cause.rule);
      }
      if (!rewrite) continue;
      cause.rewrite = rewrite->name;
      cause.fix = rewrite->stage == edit::Rewrite::Stage::kTail
                      ? "`allot fix` moves this tail behind one crossing, or with --tail into a second model"
                      : fmt::format("`allot fix` cures this, where that pays: it {}", rewrite->summary);
    }
    return {};
  });
}

}  // namespace allot
