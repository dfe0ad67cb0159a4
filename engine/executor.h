#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "allot/session.h"
#include "engine/step.h"
#include "engine/thread_pool.h"

namespace allot {

// What outlasts a resize.
struct SessionContext {
  Model model;
  Options options;
  Lineup lineup;
  std::unique_ptr<ThreadPool> threads;
  std::atomic<bool> cancelled = false;
};

// One simplified graph, placed and compiled, with its tensors. It climbs down the fallback ladder: nodes that a
// delegate fails to compile or to run are recorded as refused, and the graph is placed again.
class Executor {
 public:
  // `context` must outlive the executor.
  static Result<std::unique_ptr<Executor>> Create(SessionContext& context, Graph graph);
  Executor(SessionContext& context, Graph graph);

  const Graph& graph() const { return graph_; }
  const Plan& plan() const { return plan_; }
  const TensorStore& tensors() const { return tensors_; }

  Status Run(Profile* profile);
  void Reset();

 private:
  // On failure nothing changes but the record of failures.
  Status Build();
  std::vector<Status> CompileAll(std::span<Step> steps);
  // Whether a later candidate is there to take the step's nodes.
  bool RecordFailure(const Step& step, std::string_view action, const Error& error);
  // Sets `failed` if a step fails.
  Status RunSteps(Profile* profile, const Step*& failed);

  SessionContext& context_;
  Graph graph_;
  std::vector<Candidate> candidates_;
  bool stateful_;

  Plan plan_;
  std::vector<Step> steps_;
  TensorStore tensors_;
  bool state_is_lost_ = false;
};

}  // namespace allot
