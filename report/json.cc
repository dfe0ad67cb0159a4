// Every JSON report, in one file because the library is slow to compile.
#include <nlohmann/json.hpp>

#include <algorithm>

#include "allot/tools/report.h"
#include "report/wording.h"

namespace allot {
namespace {

using Json = nlohmann::ordered_json;

// Names from a model need not be UTF-8, and ASCII output cannot steer a terminal.
std::string Dump(const Json& document) { return document.dump(2, ' ', true, Json::error_handler_t::replace) + '\n'; }

template <typename Items, typename Convert>
Json ListOf(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json TensorJson(const TensorInfo& tensor) {
  return {{"name", tensor.name}, {"type", Name(tensor.type)}, {"shape", tensor.shape}};
}

Json PlanDocument(const Plan& plan);

Json OperatorJson(const Plan& plan, size_t index) {
  const PlannedOperator& op = plan.operators[index];
  Json row = {{"index", index},       {"type", op.type},    {"node", op.name},
              {"status", "folded"},   {"device", nullptr},  {"delegate", nullptr},
              {"precision", nullptr}, {"segment", nullptr}, {"refusals", Json::array()}};
  if (!op.node) return row;
  const PlannedNode& node = plan.nodes[*op.node];
  row["status"] = !node.segment ? "unsupported" : node.fused_into ? "fused" : "placed";
  if (!node.subgraphs.empty()) row["subgraphs"] = ListOf(node.subgraphs, PlanDocument);
  row["precision"] = Name(node.precision);
  for (const Refusal& refusal : node.refusals) {
    if (!WorthTelling(plan, refusal)) continue;
    row["refusals"].push_back({{"delegate", refusal.delegate},
                               {"rule", refusal.rule},
                               {"reason", refusal.reason},
                               {"remedy", refusal.remedy}});
  }
  if (!node.segment) return row;
  const Segment& segment = plan.segments[*node.segment];
  row["device"] = Name(segment.device);
  row["delegate"] = segment.delegate;
  row["segment"] = *node.segment;
  row["estimated_us"] = node.estimated_us;
  return row;
}

Json SegmentJson(const Plan& plan, const Segment& segment) {
  std::vector<int> operators;
  for (const int node : segment.nodes) std::ranges::copy(plan.nodes[node].operators, std::back_inserter(operators));
  return {{"delegate", segment.delegate},
          {"device", Name(segment.device)},
          {"operators", operators},
          {"estimated_us", segment.estimated_us}};
}

Json PlanDocument(const Plan& plan) {
  Json operators = Json::array();
  for (size_t i = 0; i < plan.operators.size(); ++i) operators.push_back(OperatorJson(plan, i));
  Json estimate = {{"total_us", plan.estimated_us}, {"simulated", plan.simulated()}};
  if (plan.simulated()) estimate["chip"] = plan.chip;
  if (plan.estimated_us_with_fp16) estimate["total_us_with_fp16"] = *plan.estimated_us_with_fp16;
  return {
      {"policy", plan.policy},
      {"operator_set", plan.operator_set},
      {"operators", std::move(operators)},
      {"segments", ListOf(plan.segments, [&](const Segment& segment) { return SegmentJson(plan, segment); })},
      {"estimate", std::move(estimate)},
      {"memory",
       {{"arena_bytes", plan.memory.arena_bytes},
        {"lower_bound_bytes", plan.memory.lower_bound_bytes},
        {"unshared_bytes", plan.memory.unshared_bytes},
        {"delegate_bytes", plan.memory.delegate_bytes}}},
  };
}

Json RuleJson(const RuleInfo& rule) {
  return {{"id", rule.id}, {"requirement", rule.requirement}, {"remedy", rule.remedy}};
}

Json OperatorSupportJson(const OperatorSupportInfo& op) {
  const auto name = [](Precision precision) { return Name(precision); };
  return {{"type", op.type},
          {"precisions", ListOf(op.precisions, name)},
          {"through_float", ListOf(op.through_float, name)},
          {"rules", ListOf(op.rules, RuleJson)}};
}

Json ClassJson(const ClassScore& entry) {
  return {{"class", entry.index}, {"label", entry.label}, {"score", entry.score}};
}

Json DetectionJson(const Detection& detection) {
  const Box& box = detection.box;
  Json json = ClassJson(detection.what);
  json["box"] = {{"left", box.left}, {"top", box.top}, {"right", box.right}, {"bottom", box.bottom}};
  return json;
}

Json OutputsJson(const RunReport& run) {
  Json outputs = ListOf(run.outputs, [](const TensorView& output) { return TensorJson(output.info()); });
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Summary& summary = run.findings.summaries[i];
    outputs[i].update(
        {{"min", summary.min}, {"max", summary.max}, {"mean", summary.mean}, {"non_finite", summary.non_finite_count}});
  }
  for (const Classification& classes : run.findings.classifications)
    outputs[classes.output]["top_classes"] = ListOf(classes.top, ClassJson);
  if (const auto& mask = run.findings.mask) outputs[mask->output]["mask_shares"] = ListOf(mask->shares, ClassJson);
  return outputs;
}

}  // namespace

std::string PlanJson(const Plan& plan) { return Dump(PlanDocument(plan)); }

std::string SupportJson(std::span<const DelegateSupportInfo> tables) {
  return Dump({{"delegates", ListOf(tables, [](const DelegateSupportInfo& table) -> Json {
                  return {{"name", table.delegate},
                          {"device", Name(table.device)},
                          {"common_rules", ListOf(table.common_rules, RuleJson)},
                          {"operators", ListOf(table.operators, OperatorSupportJson)}};
                })}});
}

std::string RunJson(const RunReport& run) {
  Json segments = ListOf(run.plan.segments, [&](const Segment& segment) { return SegmentJson(run.plan, segment); });
  for (size_t i = 0; i < segments.size(); ++i) {
    segments[i].update({{"time_us", run.profile.segments[i].us}, {"simulated", run.profile.segments[i].simulated}});
  }
  Json document = {
      {"policy", run.plan.policy},
      {"inputs", ListOf(run.inputs,
                        [](const LoadedInput& input) {
                          Json json = TensorJson(input.array.info);
                          json.update({{"source", input.description}, {"random", input.random}});
                          return json;
                        })},
      {"outputs", OutputsJson(run)},
      {"segments", std::move(segments)},
      {"time", {{"total_us", run.profile.total_us()}, {"simulated", run.profile.simulated()}}},
  };
  if (run.findings.detections) document["detections"] = ListOf(*run.findings.detections, DetectionJson);
  return Dump(document);
}

std::string BenchJson(std::span<const BenchResult> results) {
  return Dump(
      {{"policy", "priority"},
       {"results", ListOf(results, [](const BenchResult& result) -> Json {
          return {
              {"plan", result.plan},       {"median_us", result.median_us},         {"min_us", result.min_us},
              {"p90_us", result.p90_us},   {"cold_start_us", result.cold_start_us}, {"runs", result.runs},
              {"threads", result.threads}, {"segments", result.segments},           {"simulated", result.simulated}};
        })}});
}

}  // namespace allot
