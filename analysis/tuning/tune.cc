#include "allot/tools/tune.h"

#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "allot/tools/output_files.h"
#include "analysis/tuning/overheads.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/log.h"
#include "core/text.h"
#include "engine/explainer.h"
#include "engine/tuning.h"
#include "formats/file.h"

namespace allot {
namespace {

// What is in the file so far. A damaged one is kept under another name, in case it was never a tuning file.
Result<Tuning> ReadOrSetAside(const std::string& path, const Log& log) {
  if (access(path.c_str(), F_OK) != 0) return Tuning();
  ALLOT_ASSIGN(const Bytes file, MapFile(path));
  Result<Tuning> tuning = ParseTuning(AsText(file));
  if (tuning.ok()) return tuning;
  if (tuning.error().code == ErrorCode::kUnsupported)
    return Within(fmt::format("cannot add to the tuning file '{}'", path), tuning.error());
  LogWarning(log, "Rebuilding the tuning file '{0}': {1}; the old one is now '{0}.damaged'", path,
             tuning.error().message);
  OutputFiles files;
  ALLOT_TRY(files.Add(path + ".damaged", file.span()));
  ALLOT_TRY(files.Commit());
  return Tuning();
}

double CrossingsUs(const Timing& timing, const Graph& graph, std::span<const int> inputs,
                   std::span<const int> outputs) {
  double us = timing.segment_us;
  for (const std::span<const int> tensors : {inputs, outputs}) {
    for (const int tensor : tensors)
      us += graph.tensors[tensor].constant ? 0 : timing.CrossingUs(graph.tensors[tensor]);
  }
  return us;
}

// Noise can make the overheads seem larger than the whole.
double Less(double whole_us, double overhead_us) { return std::max(whole_us - overhead_us, whole_us / 10); }

// Shares a segment's time, less its launch and crossings, among its nodes, by what each took on its own.
std::vector<double> NodeTimes(const PlanTimes& times, size_t index, const Graph& graph, const Timing& timing) {
  const Segment& segment = times.plan.segments[index];
  std::vector<double> shares;
  shares.reserve(segment.nodes.size());
  for (const int node : segment.nodes) {
    const PlannedNode& planned = times.plan.nodes[node];
    shares.push_back(Less(times.separate_node_us[node], CrossingsUs(timing, graph, planned.inputs, planned.outputs)));
  }
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  const double nodes_us = Less(times.segment_us[index], CrossingsUs(timing, graph, segment.inputs, segment.outputs));
  for (double& share : shares) share *= sum > 0 ? nodes_us / sum : 0;
  return shares;
}

// A chain is timed as its first node. This gives each of its nodes the time alone that would add up to that.
void UndoChains(const Plan& plan, const Segment& segment, std::span<double> node_us) {
  std::map<int, std::pair<double, double>> chains;  // By first node: measured and estimated.
  for (size_t i = 0; i < node_us.size(); ++i) {
    const PlannedNode& node = plan.nodes[segment.nodes[i]];
    auto& [measured_us, estimated_us] = chains[node.fused_into.value_or(segment.nodes[i])];
    measured_us += node_us[i];
    estimated_us += node.estimated_us;
  }
  for (size_t i = 0; i < node_us.size(); ++i) {
    const PlannedNode& node = plan.nodes[segment.nodes[i]];
    const auto [measured_us, estimated_us] = chains[node.fused_into.value_or(segment.nodes[i])];
    if (estimated_us > 0)
      node_us[i] = measured_us * node.estimated_us / estimated_us / (node.fused_into ? ChainedShare(node.kind) : 1);
  }
}

class Tuner {
 public:
  Tuner(const Explainer& explainer, Tuning tuning) : explainer_(explainer), tuning_(std::move(tuning)) {}

  DeviceTuning& EntryFor(size_t candidate) {
    const Lineup& lineup = explainer_.lineup();
    const std::string& delegate = lineup.candidates[candidate].support->delegate;
    const auto entry = FindDevice(tuning_, delegate, lineup.devices[candidate], explainer_.threads());
    if (entry != tuning_.end()) return *entry;
    return tuning_.emplace_back(DeviceTuning{delegate, lineup.devices[candidate], explainer_.threads()});
  }

  // Records the nodes that `times` has on the candidate. Those with one key get their mean.
  void Record(const PlanTimes& times, size_t candidate) {
    const Graph& graph = explainer_.graph();
    const Timing& modelled = explainer_.lineup().candidates[candidate].timing;
    DeviceTuning& entry = EntryFor(candidate);
    const Timing refined = Refine(modelled, entry);
    std::map<uint64_t, std::vector<double>> samples;
    for (size_t index = 0; index < times.plan.segments.size(); ++index) {
      const Segment& segment = times.plan.segments[index];
      if (segment.delegate != entry.delegate) continue;
      std::vector<double> node_us = NodeTimes(times, index, graph, refined);
      UndoChains(times.plan, segment, node_us);
      for (size_t i = 0; i < node_us.size(); ++i) {
        const PlannedNode& planned = times.plan.nodes[segment.nodes[i]];
        const NodeView node(graph, graph.nodes[segment.nodes[i]]);
        if (planned.fused_into && planned.estimated_us == 0) continue;
        double subgraphs_us = 0;  // An estimate adds these to their caller's own time.
        for (const Plan& subgraph : planned.subgraphs) subgraphs_us += subgraph.estimated_us;
        samples[NodeKey(node)].push_back(std::max(0.0, node_us[i] - subgraphs_us));
        if (!planned.subgraphs.empty() || node.node().dynamic) continue;
        entry.measured_us += node_us[i];
        entry.modelled_us += modelled.node(node, planned.precision).us;
      }
    }
    for (const auto& [key, all] : samples)
      entry.node_us[key] = std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size());
  }

  Status Save(const std::string& path) const {
    OutputFiles files;
    ALLOT_TRY(files.Add(path, TuningJson(tuning_)));
    return files.Commit();
  }

 private:
  const Explainer& explainer_;
  Tuning tuning_;
};

// The same graph and delegates, with nothing that would keep a node from any of them.
Options Unconstrained(Options options, std::span<const LoadedInput> inputs) {
  options.pins.clear();
  options.plan.reset();
  options.max_segments.reset();
  options.strict = false;
  options.tuning = "none";
  options.log = {};
  options.input_shapes.clear();
  for (const LoadedInput& input : inputs) options.input_shapes.push_back(input.array.info.shape);
  return options;
}

}  // namespace

Result<std::string> Tune(const Model& model, const Options& options, std::span<const LoadedInput> inputs,
                         const BenchOptions& bench) {
  return Guarded([&]() -> Result<std::string> {
    const std::string path = TuningPath(options);
    ALLOT_REQUIRE(!path.empty(), kInvalidArgument, "tuning needs a file to keep its results; name one with --tuning");
    Options trial = Unconstrained(options, inputs);
    BenchOptions unpaced = bench;
    unpaced.fps = 0;
    ALLOT_ASSIGN(const Explainer explainer, Explainer::Create(model, trial));
    const Lineup& lineup = explainer.lineup();
    ALLOT_REQUIRE(lineup.chip.empty(), kInvalidArgument,
                  "there is nothing to tune for the simulated {}: all its costs come from its profile", lineup.chip);
    ALLOT_ASSIGN(Tuning earlier, ReadOrSetAside(path, options.log));
    Tuner tuner(explainer, std::move(earlier));

    std::vector<size_t> present;
    for (size_t i = 0; i < lineup.candidates.size(); ++i) {
      if (lineup.candidates[i].absence) continue;
      present.push_back(i);
      const SupportTable& support = *lineup.candidates[i].support;
      LogInfo(options.log, "Tuning {} on {}, {}", support.delegate, lineup.devices[i],
              Counted(explainer.threads(), "thread"));
      if (support.device != Device::kCpu) {
        ALLOT_ASSIGN(tuner.EntryFor(i).overheads, MeasureOverheads(model, support.delegate));
      }
      Options alone = trial;
      alone.delegates = {support.delegate};
      alone.policy = Policy::kPriority;
      ALLOT_ASSIGN(const PlanTimes times, TimePlan(model, alone, inputs, unpaced));
      tuner.Record(times, i);
    }
    ALLOT_TRY(tuner.Save(path));

    // A node's time depends on its neighbours, through the caches. So the plan that will be used has the last word.
    trial.tuning = path;
    trial.policy = Policy::kCost;
    ALLOT_ASSIGN(const PlanTimes chosen, TimePlan(model, trial, inputs, unpaced));
    for (const size_t candidate : present) tuner.Record(chosen, candidate);
    ALLOT_TRY(tuner.Save(path));
    return path;
  });
}

}  // namespace allot
