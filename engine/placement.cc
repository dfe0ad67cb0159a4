#include "engine/placement.h"

#include <algorithm>

#include "allot/session.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/operator.h"
#include "core/ops/control_flow.h"
#include "core/passes/simplify.h"
#include "engine/step.h"
#include "report/plan_errors.h"
#include "report/plan_log.h"

namespace allot {
namespace {

Graph SignatureGraph(const Module& module, const std::string& key) {
  const auto signature = std::ranges::find(module.signatures, key, &StoredSignature::key);
  Graph graph = module.graphs[signature->graph];
  graph.inputs.clear();
  graph.outputs.clear();
  for (const auto& [name, tensor] : signature->inputs) graph.tensors[graph.inputs.emplace_back(tensor)].name = name;

  // A tensor has one name, so one that the signature lists again is copied.
  const Operator* copy = module.registry->Find("CAST");
  for (const auto& [name, tensor] : signature->outputs) {
    const bool listed = std::ranges::count(graph.inputs, tensor) + std::ranges::count(graph.outputs, tensor) > 0;
    int output = tensor;
    if (const TensorInfo twin = graph.tensors[tensor]; listed && copy->precisions.contains(PrecisionOf(twin.type))) {
      output = static_cast<int>(graph.tensors.size());
      graph.tensors.push_back({twin});
      graph.nodes.push_back({copy, name, {tensor}, {output}});
    }
    graph.tensors[graph.outputs.emplace_back(output)].name = name;
  }
  return graph;
}

bool LacksFp16(const PlannedNode& node) {
  return std::ranges::find(node.refusals, rule_id::kNeedsFp16, &Refusal::rule) != node.refusals.end();
}

// Only a compiled kernel knows its scratch memory, which is part of the arena.
Status MeasureMemory(const Graph& graph, const Lineup& lineup, const Module& module, const Options& options,
                     Plan& plan) {
  std::vector<Step> steps = DivideIntoSteps(graph, plan, lineup);
  ParallelFor one_thread;
  for (Step& step : steps) {
    const Node& node = graph.nodes[step.nodes[0]];
    const Delegate& delegate = *lineup.delegates[step.delegate];
    if (!delegate.works_in_arena()) continue;
    if (const Status status = node.op->prepare ? CompileStep(step, graph, delegate, one_thread) : Status();
        !status.ok()) {
      return Within(NodeView(graph, node).Locate(), status.error());
    }
    step.run = nullptr;
    std::vector<Plan>& subplans = plan.nodes[step.nodes[0]].subgraphs;
    for (size_t i = 0; i < subplans.size(); ++i) {
      Graph subgraph = *ops::SubgraphsOf(node)[i];
      subplans[i] = PlaceWithSubgraphs(subgraph, lineup.candidates, lineup, module, options);
      ALLOT_TRY(MeasureMemory(subgraph, lineup, module, options, subplans[i]));
    }
  }
  LayOutMemory(graph, lineup, steps, plan);
  return {};
}

}  // namespace

Result<Graph> EntryGraph(const Model& model, const std::string& signature, std::span<const Shape> input_shapes,
                         const Options& options) {
  ALLOT_TRY(model.FindSignature(signature));
  const Module& module = model.module();
  return Simplify(module, signature.empty() ? module.graphs[0] : SignatureGraph(module, signature), input_shapes,
                  options);
}

Plan PlaceWithSubgraphs(Graph& graph, std::span<const Candidate> candidates, const Lineup& lineup, const Module& module,
                        const Options& options) {
  const bool has_fp16 = !options.allow_fp16 && !lineup.chip.empty();
  Graph unfused = has_fp16 ? graph : Graph();
  Plan plan = Place(graph, candidates, {options.allow_fp16, options.optimize});
  plan.chip = lineup.chip;
  plan.operator_set = module.operator_set;
  if (has_fp16 && std::ranges::any_of(plan.nodes, LacksFp16)) {
    plan.estimated_us_with_fp16 = Place(unfused, candidates, {true, options.optimize}).estimated_us;
  }

  // How often a subgraph runs is not known, so each counts once.
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    PlannedNode& node = plan.nodes[i];
    for (const auto& simplified : ops::SubgraphsOf(graph.nodes[i])) {
      Graph subgraph = *simplified;
      const Plan& subplan =
          node.subgraphs.emplace_back(PlaceWithSubgraphs(subgraph, lineup.candidates, lineup, module, options));
      node.estimated_us += subplan.estimated_us;
      plan.estimated_us += subplan.estimated_us;
      if (node.segment) plan.segments[*node.segment].estimated_us += subplan.estimated_us;
      if (plan.estimated_us_with_fp16)
        *plan.estimated_us_with_fp16 += subplan.estimated_us_with_fp16.value_or(subplan.estimated_us);
    }
  }
  return plan;
}

Result<Plan> Explain(const Model& model, const Options& options) {
  return Guarded([&]() -> Result<Plan> {
    const Module& module = model.module();
    ALLOT_ASSIGN(Lineup lineup, ChooseLineup(options, *module.registry));
    // What a simulated chip has does not depend on this host.
    if (lineup.chip.empty()) lineup.Open(options.log);
    ALLOT_ASSIGN(Graph graph, EntryGraph(model, options.signature, options.input_shapes, options));
    Plan plan = PlaceWithSubgraphs(graph, lineup.candidates, lineup, module, options);
    LogPlan(plan, options.log);
    ALLOT_TRY(MeasureMemory(graph, lineup, module, options, plan));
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
