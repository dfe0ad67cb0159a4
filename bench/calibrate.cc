// Fits the prices of core/prices.h to the times of the given models' nodes on one thread, and writes each delegate's
// prices.inc. Usage, from the repository's root: POCL_MAX_PTHREAD_COUNT=1 allot_calibrate MODEL...
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "allot/tools/bench.h"
#include "allot/tools/load.h"
#include "allot/tools/output_files.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/prices.h"
#include "core/relabelling.h"
#include "delegates/fallback/delegate.h"
#include "delegates/opencl/timing.h"
#include "delegates/simd/delegate.h"
#include "delegates/xnnpack/delegate.h"
#include "engine/explainer.h"

namespace allot {
namespace {

struct Sample {
  size_t model;
  WorkKind kind;
  Precision precision;
  Amounts amounts;
  double cycles;
  double weight;  // Of its relative error.
};

using Samples = std::vector<Sample>;
using Prices = std::map<std::pair<WorkKind, Precision>, Amounts>;

const std::map<std::string, Workload (*)(const NodeView&)> kWorkloads = {{"fallback", fallback::WorkloadOf},
                                                                         {"opencl", opencl::WorkloadOf},
                                                                         {"simd", simd::WorkloadOf},
                                                                         {"xnnpack", xnnpack::WorkloadOf}};

Status Measure(const Model& model, const Options& options, size_t number, Samples& samples) {
  const std::string& delegate = options.delegates[0];
  ALLOT_ASSIGN(const std::vector<LoadedInput> inputs, LoadInputs(model.inputs(), {}, {}, {}, 0));
  ALLOT_ASSIGN(const Explainer explainer, Explainer::Create(model, options));
  ALLOT_ASSIGN(
      const PlanTimes times,
      TimePlan(model, options, inputs, {.min_runs = 3, .min_seconds = 0.15, .max_seconds = 0.3, .warmup_seconds = 0}));
  const double total_us = std::accumulate(times.segment_us.begin(), times.segment_us.end(), 0.0);
  std::vector<bool> is_chained(times.plan.nodes.size());
  for (const PlannedNode& planned : times.plan.nodes) {
    if (planned.fused_into && planned.estimated_us > 0) is_chained[*planned.fused_into] = true;
  }
  for (size_t i = 0; i < times.plan.nodes.size(); ++i) {
    const PlannedNode& planned = times.plan.nodes[i];
    const NodeView node(explainer.graph(), explainer.graph().nodes[i]);
    const bool plain = !planned.fused_into && !is_chained[i] && planned.subgraphs.empty() && !node.node().dynamic &&
                       planned.precision == planned.own_precision &&
                       (delegate == "xnnpack" || delegate == "opencl" || OverlaysOf(node).empty());
    if (!plain || times.plan.segments[planned.segment.value_or(0)].delegate != delegate || times.node_us[i] <= 0)
      continue;
    const Workload load = kWorkloads.at(delegate)(node);
    // Every model counts alike, through its heavy nodes; but a light node's place must be right too.
    samples.push_back({number, load.kind, planned.precision, load.amounts, times.node_us[i] * HostProcessor().ghz * 1e3,
                       times.node_us[i] / total_us + 0.002});
  }
  return {};
}

Status Measure(const std::string& delegate, const std::string& path, size_t number, Samples& samples) {
  ALLOT_ASSIGN(const Model model, LoadModel(path));
  Options options = {.delegates = {delegate}, .tuning = "none", .threads = 1};
  if (delegate != "simd") return Measure(model, options, number, samples);
  // Prices are for nodes on their own, so every other operator goes elsewhere, and no chain forms.
  options.delegates.emplace_back("xnnpack");
  for (const int first : {0, 1}) {
    options.plan = SavedPlan{.assignments = {{0, "xnnpack"}}};
    for (int op = first; op < std::ssize(model.module().graphs[0].nodes); op += 2)
      options.plan->assignments[0].operators.push_back(op);
    ALLOT_TRY(Measure(model, options, number, samples));
  }
  return {};
}

double Predict(const Amounts& amounts, const Amounts& price) {
  return std::inner_product(amounts.begin(), amounts.end(), price.begin(), 0.0);
}

// Least squares of the relative error with no negative price, one price at a time. Left free, the prices of a call and
// a row would explain all of a kind that has few samples, and say nothing of other sizes.
Amounts FitOne(const Samples& samples, double dearest_call) {
  constexpr int kSweeps = 300;
  constexpr double kDearestRow = 200;
  Amounts price{};
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (const Amount amount : {kOperations, kOutputs, kBytes, kRows, kCalls}) {
      double slope = 0;
      double curvature = 0;
      for (const Sample& sample : samples) {
        const double share = sample.amounts[amount] / sample.cycles;
        slope += sample.weight * share * (1 - Predict(sample.amounts, price) / sample.cycles);
        curvature += sample.weight * share * share;
      }
      if (curvature > 0) price[amount] = std::max(0.0, price[amount] + slope / curvature);
      price[kCalls] = std::min(price[kCalls], dearest_call);
      price[kRows] = std::min(price[kRows], kDearestRow);
    }
  }
  for (double& cycles : price) cycles = std::round(cycles * 1e4) / 1e4;
  return price;
}

Prices Fit(const Samples& samples) {
  std::map<std::pair<WorkKind, Precision>, Samples> groups;
  std::vector<double> cycles;
  for (const Sample& sample : samples) {
    groups[{sample.kind, sample.precision}].push_back(sample);
    cycles.push_back(sample.cycles);
  }
  std::ranges::sort(cycles);
  Prices prices;
  for (const auto& [key, group] : groups) prices[key] = FitOne(group, 2 * cycles[cycles.size() / 20]);
  return prices;
}

// The median over the models of the error in their nodes' total, with prices that were fitted without that model.
double HeldOutError(const Samples& samples, size_t models) {
  std::vector<double> errors;
  for (size_t model = 0; model < models; ++model) {
    Samples others = samples;
    if (std::erase_if(others, [&](const Sample& each) { return each.model == model; }) == 0 || others.empty()) continue;
    std::vector<Price> prices;
    for (const auto& [key, cycles] : Fit(others)) prices.push_back({key.first, key.second, cycles});
    double predicted = 0;
    double measured = 0;
    for (const Sample& sample : samples) {
      if (sample.model != model) continue;
      predicted += Predict(sample.amounts, FindPrice(prices, sample.kind, sample.precision).cycles);
      measured += sample.cycles;
    }
    errors.push_back(std::abs(predicted / measured - 1));
  }
  std::ranges::sort(errors);
  return errors.empty() ? NAN : errors[errors.size() / 2];
}

std::string_view Enumerator(Precision precision) {
  static const std::map<Precision, std::string_view> names = {
      {Precision::kFloat32, "kFloat32"}, {Precision::kDynamicRange, "kDynamicRange"}, {Precision::kInt8, "kInt8"},
      {Precision::kUInt8, "kUInt8"},     {Precision::kInt16x8, "kInt16x8"},           {Precision::kInt32, "kInt32"}};
  return names.contains(precision) ? names.at(precision) : "";
}

std::string Rows(const Prices& prices, size_t models) {
  std::string text = fmt::format(
      "// Cycles for a call, an operation, an output element, a byte and a row. Written by bench/calibrate.cc, from\n"
      "// {} models on one core: {}, {:.2f} GHz.\n",
      models, HostProcessor().name, HostProcessor().ghz);
  for (const auto& [key, cycles] : prices) {
    if (Enumerator(key.second).empty()) continue;
    text += fmt::format("{{WorkKind::{}, Precision::{}, {{{:.4g}}}}},\n", kWorkKindNames[static_cast<int>(key.first)],
                        Enumerator(key.second), fmt::join(cycles, ", "));
  }
  return text;
}

Status Calibrate(std::span<char*> paths) {
  ALLOT_REQUIRE(!paths.empty(), kInvalidArgument, "usage: allot_calibrate MODEL...");
  ALLOT_REQUIRE(HostProcessor().vector_width == 1, kUnsupported, "prices are for a core with AVX2 and nothing wider");
  // The delegates take turns, so that a machine whose speed drifts favours none.
  std::map<std::string, Samples> samples;
  for (size_t i = 0; i < paths.size(); ++i) {
    for (const auto& [delegate, workload] : kWorkloads) ALLOT_TRY(Measure(delegate, paths[i], i, samples[delegate]));
  }
  OutputFiles files;
  for (const auto& [delegate, own] : samples) {
    ALLOT_REQUIRE(!own.empty(), kInvalidInput, "no node ran on {}", delegate);
    ALLOT_TRY(files.Add(fmt::format("delegates/{}/prices.inc", delegate), Rows(Fit(own), paths.size())));
    fmt::print("{}: the median error on a model that was left out of the fit is {:.0f}%\n", delegate,
               100 * HeldOutError(own, paths.size()));
  }
  return files.Commit();
}

}  // namespace
}  // namespace allot

int main(int argc, char** argv) {
  const allot::Status status = allot::Guarded([&] { return allot::Calibrate({argv + 1, argv + argc}); });
  if (!status.ok()) std::fprintf(stderr, "%s\n", allot::Printable(status.error().message).c_str());
  return status.ok() ? 0 : 1;
}
