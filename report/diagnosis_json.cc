#include "allot/allot.h"
#include "report/audit_json.h"
#include "report/diagnosis_wording.h"
#include "report/layers.h"
#include "report/memory.h"
#include "report/plan_json.h"

namespace allot {
namespace {

// As in the plan's rows. An inserted node has no index.
Json Identity(const Plan& plan, int index) {
  const PlannedNode& node = plan.nodes[index];
  return {{"index", node.operators.empty() ? Json() : Json(node.operators.front())},
          {"type", node.type},
          {"node", node.name},
          {"delegate", node.segment ? Json(plan.segments[*node.segment].delegate) : Json()}};
}

Json NodeJson(const Plan& main, const NodeRef& where) {
  const Plan& plan = where.PlanIn(main);
  Json row = Identity(plan, where.node);
  row["graph"] = plan.graph;
  return row;
}

Json SiteJson(const Plan& main, const Cause::Site& site) {
  const Plan& plan = site.where.PlanIn(main);
  const PlannedNode& node = site.where.NodeIn(main);
  const auto tensor = [&](int index) { return TensorJson(plan.tensors[index]); };
  const auto neighbour = [&](int index) { return Identity(plan, index); };
  Json row = NodeJson(main, site.where);
  row["found"] = site.refusal.found;
  row["estimated_us"] = node.estimated_us;
  row["inputs"] = ListOf(node.inputs, tensor);
  row["outputs"] = ListOf(node.outputs, tensor);
  row["producers"] = ListOf(site.producers, neighbour);
  row["consumers"] = ListOf(site.consumers, neighbour);
  return row;
}

Json CauseJson(const Plan& plan, const Cause& cause) {
  Json row = {{"kind", Name(cause.kind)},         {"delegate", cause.delegate}, {"rule", cause.rule},
              {"requirement", cause.requirement}, {"remedy", cause.remedy},     {"estimated_us", cause.estimated_us}};
  if (cause.cure) {
    row["saved_us"] = cause.cure->saved_us;
    row["saved_with_others_us"] = cause.cure->saved_with_others_us;
    row["saved_last_us"] = cause.cure->saved_last_us;
    row["total_after_us"] = cause.cure->total_after_us;
  }
  row["rewrite"] = OrNull(cause.rewrite);
  row["shares_nodes_with"] = cause.shares_nodes_with;
  row["nodes"] = ListOf(cause.sites, [&](const Cause::Site& site) { return SiteJson(plan, site); });
  row["stranded"] = ListOf(cause.stranded, [&](const NodeRef& where) { return NodeJson(plan, where); });
  return row;
}

Json ShareJson(const Share& share) {
  return {{"delegate", share.delegate},
          {"device", Name(share.device)},
          {"operators", share.operators},
          {"work", share.work},
          {"estimated_us", share.estimated_us}};
}

Json VerdictJson(const Diagnosis& diagnosis) {
  const Plan& plan = diagnosis.plan;
  const TimeSplit& time = diagnosis.time;
  Json verdict = {
      {"runnable", plan.runnable()},
      {"fails_on_board", ListOf(diagnosis.fails_on_board, [&](const NodeRef& where) { return NodeJson(plan, where); })},
      {"target", diagnosis.target},
      {"shares", ListOf(diagnosis.shares, ShareJson)},
      {"crossings", diagnosis.crossings},
      {"crossing_bytes", diagnosis.crossing_bytes},
      {"time",
       {{"input_us", time.input_us},
        {"target_us", time.target_us},
        {"fallback_us", time.fallback_us},
        {"crossing_us", time.crossing_us},
        {"output_us", time.output_us}}},
      {"cured_us", diagnosis.cured_us},
      {"cured_on_target", diagnosis.cured_on_target},
  };
  if (diagnosis.cost_policy_us) verdict["cost_policy_us"] = *diagnosis.cost_policy_us;
  if (diagnosis.budget_us) verdict["budget"] = {{"us", *diagnosis.budget_us}, {"passed", diagnosis.within_budget()}};
  return verdict;
}

Json BaselineJson(const Plan& plan, const BaselineChanges& changes) {
  const auto move_json = [&](const BaselineChanges::Move& move) {
    Json row = NodeJson(plan, move.where);
    row["from"] = move.from.empty() ? Json() : Json(move.from);
    return row;
  };
  return {{"passed", changes.new_fallbacks.empty()},
          {"total_us", changes.estimated_us},
          {"new_fallbacks", ListOf(changes.new_fallbacks, move_json)},
          {"cured", ListOf(changes.cured, move_json)}};
}

}  // namespace

Json DiagnosisDocument(const Diagnosis& diagnosis, const DiagnosisSections& sections) {
  const Plan& plan = diagnosis.plan;
  Json document = {{"verdict", VerdictJson(diagnosis)},
                   {"causes", ListOf(diagnosis.causes, [&](const Cause& cause) { return CauseJson(plan, cause); })}};
  if (diagnosis.baseline) document["baseline"] = BaselineJson(plan, *diagnosis.baseline);
  document.update(PlanDocument(plan));
  document["audit"] = AuditDocument(diagnosis.audit);
  if (sections.memory) document["memory"].update(ArenaJson(plan));
  if (sections.layers) document.update(LayersJson(plan));
  return document;
}

std::string DiagnosisJson(std::span<const Diagnosis> diagnoses, const DiagnosisSections& sections) {
  const auto document = [&](const Diagnosis& diagnosis) { return DiagnosisDocument(diagnosis, sections); };
  Json report = {{"kind", kExplainKind}, {"format", kExplainFormat}, {"tool_version", Version()}};
  report.update(diagnoses.size() == 1 ? document(diagnoses[0]) : Json{{"chips", ListOf(diagnoses, document)}});
  return Dump(report);
}

}  // namespace allot
