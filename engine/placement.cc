#include "engine/placement.h"

#include <algorithm>

#include "allot/session.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/log.h"
#include "core/passes/simplify.h"
#include "engine/step.h"
#include "report/plan_errors.h"
#include "report/plan_log.h"

namespace allot {
namespace {

bool LacksFp16(const PlannedNode& node) {
  return std::ranges::find(node.refusals, rule_id::kNeedsFp16, &Refusal::rule) != node.refusals.end();
}

}  // namespace

Plan PlaceAndLog(const Graph& graph, const Lineup& lineup, std::span<const Candidate> candidates,
                 const Options& options) {
  Plan plan = Place(graph, candidates, options.allow_fp16);
  plan.chip = lineup.chip;
  if (std::ranges::any_of(plan.nodes, LacksFp16))
    plan.estimated_us_with_fp16 = Place(graph, candidates, true).estimated_us;
  LogPlan(plan, options.log);
  return plan;
}

Result<Plan> Explain(const Model& model, const Options& options) {
  return Guarded([&]() -> Result<Plan> {
    ALLOT_ASSIGN(Lineup lineup, ChooseLineup(options, *model.module().registry));
    // What a simulated chip has does not depend on this host.
    if (lineup.chip.empty()) lineup.Open(options.log);
    ALLOT_ASSIGN(const Graph graph, Simplify(model.module().graphs[0], options.input_shapes, options.log));
    Plan plan = PlaceAndLog(graph, lineup, lineup.candidates, options);

    // Only a compiled kernel knows its scratch memory, which is part of the arena.
    std::vector<Step> steps = DivideIntoSteps(graph, plan, lineup);
    ParallelFor one_thread;
    for (Step& step : steps) {
      const Delegate& delegate = *lineup.delegates[step.delegate];
      if (delegate.works_in_arena()) ALLOT_TRY(CompileStep(step, graph, delegate, one_thread));
      step.run = nullptr;
    }
    LayOutMemory(graph, lineup, steps, plan);
    return plan;
  });
}

Status CheckPlan(const Plan& plan, const Options& options) {
  return Guarded([&]() -> Status {
    ALLOT_TRY(ReportUnsupported(plan));
    return options.strict ? ReportFallbacks(plan, options.allow_fallback) : Status();
  });
}

}  // namespace allot
