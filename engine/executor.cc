#include "engine/executor.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "engine/placement.h"

namespace allot {

Executor::Executor(SessionContext& context, Graph graph)
    : context_(context),
      graph_(std::move(graph)),
      candidates_(context.lineup.candidates),
      stateful_(std::ranges::any_of(graph_.nodes, [&](const Node& node) { return IsStateful({graph_, node}); })) {}

Result<std::unique_ptr<Executor>> Executor::Create(SessionContext& context, Graph graph) {
  auto executor = std::make_unique<Executor>(context, std::move(graph));
  ALLOT_TRY(executor->Build());
  return executor;
}

Status Executor::Build() {
  const Log& log = context_.options.log;
  Plan plan;
  std::vector<Step> steps;
  for (bool compiled = false; !compiled;) {
    plan = PlaceAndLog(graph_, context_.lineup, candidates_, context_.options);
    ALLOT_TRY(CheckPlan(plan, context_.options));
    LogInfo(log, "Packing weights for {}", Counted(plan.segments.size(), "segment"));
    steps = DivideIntoSteps(graph_, plan, context_.lineup);
    const std::vector<Status> outcomes = CompileAll(steps);
    compiled = std::ranges::all_of(outcomes, &Status::ok);
    for (size_t i = 0; i < steps.size(); ++i) {
      if (outcomes[i].ok() || RecordFailure(steps[i], "compile", outcomes[i].error())) continue;
      return Within("node " + NodeView(graph_, graph_.nodes[steps[i].nodes[0]]).label(), outcomes[i].error());
    }
  }

  const std::vector<size_t> offsets = LayOutMemory(graph_, context_.lineup, steps, plan);
  LogInfo(log, "Building the session: an arena of {}, {}", FormatBytes(static_cast<double>(plan.memory.arena_bytes)),
          Counted(context_.threads->size(), "thread"));
  ALLOT_ASSIGN(TensorStore tensors, TensorStore::Create(graph_, plan.memory.arena_bytes, offsets));
  if (tensors_.arena()) tensors.Inherit(graph_, std::move(tensors_));
  plan_ = std::move(plan);
  steps_ = std::move(steps);
  tensors_ = std::move(tensors);
  return {};
}

std::vector<Status> Executor::CompileAll(std::span<Step> steps) {
  std::vector<Status> outcomes(steps.size());
  const auto delegate_of = [&](const Step& step) -> const Delegate& {
    return *context_.lineup.delegates[step.delegate];
  };
  const auto compile = [&](size_t i) {
    outcomes[i] = CompileStep(steps[i], graph_, delegate_of(steps[i]), *context_.threads);
  };

  // Starting threads pays only when several segments have weights to pack or programs to build.
  const auto segments =
      std::ranges::count_if(steps, [&](const Step& step) { return !delegate_of(step).works_in_arena(); });
  const int threads = std::min(context_.threads->size(), AvailableProcessors());
  if (threads > 1 && segments > 1) {
    tbb::task_arena(threads).execute([&] { tbb::parallel_for(size_t{0}, steps.size(), compile); });
  } else {
    for (size_t i = 0; i < steps.size(); ++i) compile(i);
  }
  return outcomes;
}

bool Executor::RecordFailure(const Step& step, std::string_view action, const Error& error) {
  if (step.delegate + 1 == candidates_.size()) return false;
  Candidate& candidate = candidates_[step.delegate];
  const Refusal refusal = {candidate.support->delegate, std::string(rule_id::kFailed),
                           fmt::format("failed to {}: {}", action, error.message),
                           "update the driver, or report the model if the failure repeats"};
  for (const int node : step.nodes) candidate.failures.emplace(node, refusal);
  LogWarning(context_.options.log, "Delegate {} {}; placing {} again", refusal.delegate, refusal.reason,
             Counted(step.nodes.size(), "node"));
  return true;
}

Status Executor::Run(Profile* profile) {
  ALLOT_REQUIRE(!state_is_lost_, kInvalidArgument,
                "a device failed in the middle of a run, so the model's state needs a reset");
  for (;;) {
    const Step* failed = nullptr;
    Status status = RunSteps(profile, failed);
    if (!failed || status.error().code != ErrorCode::kDevice || !RecordFailure(*failed, "run", status.error()))
      return status;
    state_is_lost_ = stateful_;
    ALLOT_TRY(Build());
    if (stateful_) return status;
  }
}

Status Executor::RunSteps(Profile* profile, const Step*& failed) {
  using Clock = std::chrono::steady_clock;
  if (profile) profile->segments.assign(plan_.segments.size(), {});
  for (const Step& step : steps_) {
    ALLOT_REQUIRE(!context_.cancelled.load(std::memory_order_relaxed), kCancelled, "the run was cancelled");
    const Segment& segment = plan_.segments[step.segment];
    // The driver may need these cores, and will keep the workers waiting in any case.
    if (segment.device == Device::kGpu) context_.threads->Rest();

    const auto start = profile ? Clock::now() : Clock::time_point();
    if (Status status = step.run(tensors_, tensors_.arena() + step.scratch_offset); !status.ok()) {
      failed = &step;
      return status;
    }
    if (!profile) continue;
    Profile::SegmentTime& time = profile->segments[step.segment];
    time.simulated = segment.device == Device::kNpu;
    time.us = time.simulated ? segment.estimated_us
                             : time.us + std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  }
  return {};
}

void Executor::Reset() {
  tensors_.ResetState();
  state_is_lost_ = false;
}

}  // namespace allot
