// Why a model is slow where it is placed, and what curing each cause would save. docs/explain.md describes the figures
// and the reports. Every time is an estimate in microseconds, and a simulated one if the plan is.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "allot/model.h"
#include "allot/options.h"
#include "allot/plan.h"
#include "allot/status.h"
#include "allot/tools/audit.h"

namespace allot {

// A node of the main graph or of a subgraph.
struct NodeRef {
  struct Call {
    int node = 0;
    int subgraph = 0;  // An index into that node's PlannedNode::subgraphs.
    bool operator==(const Call&) const = default;
  };
  std::vector<Call> path;  // The way down from the main graph. Empty for a node of that.
  int node = 0;            // An index into the nodes of the plan that the path leads to.
  bool operator==(const NodeRef&) const = default;

  // `main` is the plan of the main graph.
  const Plan& PlanIn(const Plan& main) const {
    const Plan* plan = &main;
    for (const Call& call : path) plan = &plan->nodes[call.node].subgraphs[call.subgraph];
    return *plan;
  }
  const PlannedNode& NodeIn(const Plan& main) const { return PlanIn(main).nodes[node]; }
};

// The nodes that one delegate refuses for one reason.
struct Cause {
  enum class Kind {
    kUnsupported,  // Nothing can run the nodes.
    kFallback,     // They break a rule, and a change to the model or the options would cure that.
    kChoice,       // The delegate would take them, but the policy, a pin or a cap decided otherwise.
  };
  struct Site {
    NodeRef where;
    Refusal refusal;             // With this node's own offending value.
    std::vector<int> producers;  // Its neighbours, as nodes of the same plan.
    std::vector<int> consumers;
  };
  // Found by placing the model again. A saving is negative if the cure would add crossings that cost more.
  struct Cure {
    double saved_us = 0;              // If only this cause were cured.
    double saved_with_others_us = 0;  // If its nodes were also rid of their other refusals by the same delegate.
    double saved_last_us = 0;         // If every other cause had been cured first; at most what all save together.
    double total_after_us = 0;        // The model's time once this and all causes before it are cured.

    double best_us() const { return std::max(saved_us, saved_with_others_us); }
  };

  Kind kind = Kind::kFallback;
  std::string delegate;
  std::string rule;
  std::string requirement;
  std::string remedy;
  std::vector<Site> sites = {};  // The slowest first.
  double estimated_us = 0;       // Of those nodes, where they run now.
  // The nodes that the delegate would take, had its only segment not ended at one of the sites.
  std::vector<NodeRef> stranded = {};
  std::vector<int> shares_nodes_with = {};  // The same delegate's other causes, as indices into Diagnosis::causes.
  std::optional<Cure> cure = {};            // For kFallback.
  // MarkFixable sets these: the rewrite of `allot fix` that fits the slowest sites, and a sentence on what it does.
  std::string rewrite = {};
  std::string fix = {};
};

// What one delegate runs, subgraphs included.
struct Share {
  std::string delegate;
  Device device = Device::kCpu;
  size_t operators = 0;
  double work = 0;          // Its fraction of the model's multiply-adds.
  double estimated_us = 0;  // Of its segments.
};

// These add up to Plan::estimated_us.
struct TimeSplit {
  double input_us = 0;     // Into the target's first segment.
  double target_us = 0;    // The target's operators, and its first launch.
  double fallback_us = 0;  // All other delegates' segments.
  double crossing_us = 0;  // The target's further launches, and its transfers between segments.
  double output_us = 0;    // Out of the target's last segment.
};

// How a plan differs from an earlier report. Nodes are matched by name.
struct BaselineChanges {
  struct Move {
    NodeRef where;
    std::string from;  // The earlier delegate, or "unsupported". Empty for a node that was not there, or was folded.
  };
  std::vector<Move> new_fallbacks;  // Further down the order NPU, GPU, CPU, portable kernels; or new and refused.
  std::vector<Move> cured;          // Further up.
  double estimated_us = 0;          // The earlier time.
};

struct Diagnosis {
  Plan plan;
  std::string target;         // The most preferred delegate that is present.
  std::vector<Share> shares;  // Of the delegates that run anything, most preferred first.
  size_t crossings = 0;       // How often the run passes from one device to another.
  size_t crossing_bytes = 0;  // Of the tensors that one device writes and another reads.
  TimeSplit time;
  double cured_us = 0;           // The model's time with every kFallback cause cured.
  bool cured_on_target = false;  // Whether the target would then run all of it.
  // What Policy::kCost would make of the model as it is, if Policy::kPriority has it change devices.
  std::optional<double> cost_policy_us;
  // By kind. Among kFallback, by Cure::best_us, or if that is no gain, by Cure::saved_last_us.
  std::vector<Cause> causes;
  std::vector<NodeRef> fails_on_board;  // See PlannedNode::fails_on_board.
  std::optional<double> budget_us;
  std::optional<BaselineChanges> baseline;
  QuantizationAudit audit;

  // A model that cannot run meets no budget.
  bool within_budget() const { return !budget_us || (plan.runnable() && plan.estimated_us <= *budget_us); }
};

struct DiagnosisOptions {
  std::optional<double> budget_us = {};
  std::string baseline = {};  // The path of a file that holds an earlier DiagnosisJson.
};

// Places the model as Explain does, and again without each cause. A model that cannot run still gets a Diagnosis.
Result<Diagnosis> Diagnose(const Model& model, const Options& options = {}, const DiagnosisOptions& checks = {});

// One error that lists all that CheckPlan finds, every missed budget and every new fallback.
Status CheckDiagnoses(std::span<const Diagnosis> diagnoses, const Options& options = {});

struct DiagnosisSections {
  bool all_causes = false;  // Every cause and every node in full, not only the first few.
  bool operators = false;   // A row for each operator and each segment, and the memory.
  bool layers = false;      // RKNN's layer table and time ranking.
  bool audit = false;       // The quantization audit, which the JSON has in any case.
  bool memory = false;      // The arena's plan, and what is alive at its peak.
};

// Reports of one diagnosis, or of several side by side: one model's on different chips.
std::string DiagnosisText(std::span<const Diagnosis> diagnoses, const DiagnosisSections& sections = {});
std::string DiagnosisJson(std::span<const Diagnosis> diagnoses, const DiagnosisSections& sections = {});
std::string DiagnosisCsv(std::span<const Diagnosis> diagnoses);

}  // namespace allot
