#include "analysis/eval/times.h"

#include <algorithm>
#include <chrono>

#include "analysis/bench/statistics.h"
#include "analysis/eval/answer.h"
#include "core/error.h"

namespace allot::eval {
namespace {

using Clock = std::chrono::steady_clock;

// The models take turns, so that they share the machine's drift. Each turn starts with a run that warms the caches.
constexpr int kTurns = 5;
constexpr std::chrono::milliseconds kTurn(40);

Status TakeTurn(Session& session, std::vector<double>& times) {
  ALLOT_TRY(session.Run());
  const Clock::time_point end = Clock::now() + kTurn;
  do {
    const Clock::time_point start = Clock::now();
    ALLOT_TRY(session.Run());
    times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  } while (Clock::now() < end);
  return {};
}

void AddEstimate(const Plan& plan, EvalRow& row) {
  if (plan.runnable()) row.npu_us = plan.estimated_us;
  for (const PlannedOperator& op : plan.operators) {
    const std::optional<int> segment = op.node ? plan.nodes[*op.node].segment : std::nullopt;
    row.fallbacks += op.node && (!segment || plan.segments[*segment].device != Device::kNpu);
  }
}

}  // namespace

Status AddTimes(std::span<const EvalModel> models, std::span<const std::vector<LoadedInput>> inputs,
                const Options& options, EvalReport& report) {
  std::vector<Session> sessions;
  for (size_t i = 0; i < models.size(); ++i) {
    std::vector<Shape> shapes;
    for (const LoadedInput& input : inputs[i]) shapes.push_back(input.array.info.shape);
    Options on_chip = options;
    on_chip.input_shapes = shapes;
    on_chip.log = {};
    if (on_chip.npu.empty()) on_chip.npu = "rk3588";
    if (std::ranges::count(on_chip.delegates, "npu") == 0) on_chip.delegates.clear();
    ALLOT_ASSIGN(const Plan plan, Explain(models[i].model, on_chip));
    AddEstimate(plan, report.rows[i]);
    report.chip = plan.chip;

    const Options on_cpu = {.delegates = {"cpu"},
                            .tuning = options.tuning,
                            .cache_dir = options.cache_dir,
                            .threads = options.threads,
                            .input_shapes = shapes};
    ALLOT_ASSIGN(Session session, Session::Create(models[i].model, on_cpu));
    ALLOT_TRY(SetInputs(session, inputs[i]));
    report.rows[i].threads = session.threads();
    sessions.push_back(std::move(session));
  }
  std::vector<std::vector<double>> times(models.size());
  for (int turn = 0; turn < kTurns; ++turn) {
    for (size_t i = 0; i < models.size(); ++i) ALLOT_TRY(TakeTurn(sessions[i], times[i]));
  }
  for (size_t i = 0; i < models.size(); ++i) report.rows[i].cpu_us = bench::Median(times[i]);
  return {};
}

}  // namespace allot::eval
