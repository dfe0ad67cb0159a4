#include <algorithm>
#include <chrono>

#include "bench/benchmarks.h"
#include "bench/layers.h"
#include "core/operator.h"
#include "core/passes/simplify.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::bench {
namespace {

void TimeLayer(benchmark::State& state, const Layer& layer, DataType type, const char* delegate) {
  const Model model = layer.Build(type);
  // Strict, so that a row never shows another delegate's time.
  TimeRuns(state, model, {.delegates = {delegate}, .strict = true, .threads = 1});
  const Graph graph = *Simplify(model.module(), model.module().graphs[0], {}, {});
  state.counters["operations"] = {EstimateWork({graph, graph.nodes[0]}).operations,
                                  benchmark::Counter::kIsIterationInvariantRate};
}

double SecondsOfWarmRun(Session& session) {
  benchmark::DoNotOptimize(session.Run());
  const auto start = std::chrono::steady_clock::now();
  benchmark::DoNotOptimize(session.Run());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// XNNPACK's time over simd's, in turns, and whether `cpu` picks simd. What XNNPACK lacks runs on portable kernels.
void TimeMargin(benchmark::State& state, const Layer& layer, DataType type) {
  const Model model = layer.Build(type);
  const auto session_on = [&](const char* delegate) {
    Session session = test::ValueOf(Session::Create(model, test::On({delegate})));
    test::SetRandomInputs(session);
    test::RunAndRead(session);  // Which throws if it fails.
    return session;
  };
  const auto uses_simd = [](const Session& session) {
    return std::ranges::count(test::SegmentDelegates(session.plan()), "simd") > 0;
  };
  Session own = session_on("simd");
  Session rival = session_on("xnnpack");
  if (!uses_simd(own)) return state.SkipWithError("simd has no such kernel");
  std::vector<double> leads;
  for (auto iteration : state) leads.push_back(SecondsOfWarmRun(rival) / SecondsOfWarmRun(own));
  std::ranges::sort(leads);
  state.counters["lead"] = leads[leads.size() / 2];
  state.counters["picked"] = uses_simd(session_on("cpu")) ? 1 : 0;
}

std::string NameOf(const Layer& layer, DataType type) {
  return std::string(layer.name) + "/" + std::string(Name(type));
}

}  // namespace

void RegisterKernels() {
  for (const Layer& layer : SingleOperators()) {
    for (const DataType type : layer.types) {
      for (const char* delegate : {"none", "xnnpack", "simd", "opencl"}) {
        const std::string name = "kernel/" + NameOf(layer, type) + "/" + delegate;
        benchmark::RegisterBenchmark(name.c_str(), TimeLayer, layer, type, delegate)
            ->Unit(benchmark::kMicrosecond)
            ->UseRealTime();
      }
    }
  }
  for (const std::vector<Layer>& layers : {SingleOperators(), Blocks()}) {
    for (const Layer& layer : layers) {
      for (const DataType type : layer.types)
        benchmark::RegisterBenchmark(("margin/" + NameOf(layer, type)).c_str(), TimeMargin, layer, type);
    }
  }
}

}  // namespace allot::bench
