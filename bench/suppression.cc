#include <random>

#include "bench/benchmarks.h"
#include "core/ops/detection_tail.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::bench {
namespace {

constexpr int64_t kBoxes = 25'200;
constexpr int64_t kClasses = 80;

// A crowded picture: 50 objects, each found by 20 boxes that pass the threshold.
std::vector<std::vector<double>> Scene() {
  std::mt19937 random(1);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  std::vector<std::vector<double>> inputs(4, std::vector<double>(kBoxes));
  std::vector<double>& scores = inputs.emplace_back(kBoxes * kClasses);
  for (double& score : scores) score = between(0, 0.05);
  for (int object = 0; object < 50; ++object) {
    const double corners[] = {between(0, 0.8), between(0, 0.8)};
    for (int copy = 0; copy < 20; ++copy) {
      const size_t row = random() % kBoxes;
      for (int i = 0; i < 4; ++i) inputs[i][row] = corners[i % 2] + (i < 2 ? 0 : 0.15) + between(0, 0.02);
      scores[row * kClasses + object] = between(0.25, 1);
    }
  }
  return inputs;
}

void TimeSuppression(benchmark::State& state) {
  test::GraphBuilder graph;
  std::vector<int> inputs;
  for (int corner = 0; corner < 4; ++corner) inputs.push_back(graph.Input({}, {1, kBoxes}));
  inputs.push_back(graph.Input({}, {1, kBoxes, kClasses}));
  graph.MultiOp(
      "TFLite_Detection_NMS", inputs, std::vector<test::Kind>(4),
      ops::BoxSuppressionAttrs{
          .per_class = state.range() != 0, .max_detections = 100, .score_threshold = 0.25F, .iou_threshold = 0.45F});
  Session session = test::ValueOf(Session::Create(graph.Build(), test::On({"none"})));
  test::SetInputs(session, Scene());
  for (auto iteration : state) benchmark::DoNotOptimize(session.Run());
  state.counters["detections"] = session.output(3).values<float>()[0];
}

}  // namespace

void RegisterSuppression() {
  benchmark::RegisterBenchmark("suppression", TimeSuppression)
      ->ArgName("per_class")
      ->DenseRange(0, 1)
      ->Unit(benchmark::kMillisecond);
}

}  // namespace allot::bench
