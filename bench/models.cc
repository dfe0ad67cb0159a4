#include "allot/tools/bench.h"
#include "bench/benchmarks.h"

namespace allot::bench {
namespace {

template <typename StatusOrResult>
bool Failed(benchmark::State& state, const StatusOrResult& outcome) {
  if (!outcome.ok()) state.SkipWithError(Printable(outcome.error().message).c_str());
  return !outcome.ok();
}

template <typename Body>
void Register(const std::string& path, const std::string& what, const Body& body) {
  const auto run = [path, body](benchmark::State& state) {
    const Result<Model> model = Model::Load(path);
    if (!Failed(state, model)) body(state, *model);
  };
  benchmark::RegisterBenchmark((path + "/" + what).c_str(), run)->Unit(benchmark::kMicrosecond)->UseRealTime();
}

}  // namespace

void TimeRuns(benchmark::State& state, const Model& model, const Options& options) {
  const auto inputs = LoadInputs(model.inputs(), {}, {}, {}, 0);
  if (Failed(state, inputs)) return;
  Result<Session> session = CreateSession(model, options, *inputs);
  if (Failed(state, session) || Failed(state, session->Run())) return;
  for (auto iteration : state) {
    if (Failed(state, session->Run())) return;
  }
}

void RegisterModel(const std::string& path) {
  Register(path, "load", [path](benchmark::State& state, const Model&) {
    for (auto iteration : state) benchmark::DoNotOptimize(Model::Load(path));
  });
  Register(path, "explain", [](benchmark::State& state, const Model& model) {
    for (auto iteration : state) benchmark::DoNotOptimize(Explain(model, {.npu = "rk3588"}));
  });
  for (const char* delegate : {"none", "xnnpack", "opencl"}) {
    const Options options = {.delegates = {delegate}, .threads = 1};
    Register(path, std::string("prepare/") + delegate, [options](benchmark::State& state, const Model& model) {
      for (auto iteration : state) benchmark::DoNotOptimize(Session::Create(model, options));
    });
    Register(path, std::string("run/") + delegate,
             [options](benchmark::State& state, const Model& model) { TimeRuns(state, model, options); });
  }
}

}  // namespace allot::bench
