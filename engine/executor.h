#pragma once

#include <memory>
#include <vector>

#include "allot/session.h"
#include "engine/context.h"
#include "engine/step.h"

namespace allot {

// One simplified graph, placed and compiled, with its tensors. It climbs down the fallback ladder: nodes that a
// delegate fails to compile or to run are recorded as refused, and the graph is placed again.
class Executor {
 public:
  // A subgraph's first plan has been logged and checked as part of its caller's.
  enum class Role { kEntry, kSubgraph };

  // `context` must outlive the executor. Without an `arena` it allocates one.
  static Result<std::shared_ptr<Executor>> Create(SessionContext& context, Graph graph, Role role,
                                                  std::span<std::byte> arena = {});
  Executor(SessionContext& context, Graph graph);

  const Graph& graph() const { return graph_; }
  const Plan& plan() const { return plan_; }
  TensorStore& tensors() { return tensors_; }

  Status Run(Profile* profile);
  // Resets its state tensors, and those of its subgraphs.
  void Reset();

 private:
  // On failure nothing changes but the record of failures.
  Status Build(bool announces, std::span<std::byte> arena = {});
  std::vector<Status> CompileAll(const Graph& graph, std::span<Step> steps);
  // Whether a later candidate is there to take the step's nodes.
  bool RecordFailure(const Step& step, std::string_view action, const Error& error);
  // Sets `failed` if a step fails.
  Status RunSteps(Profile* profile, const Step*& failed);
  Status RunTimed(const Step& step, Profile* profile);

  SessionContext& context_;
  Graph graph_;
  std::vector<Candidate> candidates_;
  bool stateful_;

  Plan plan_;
  std::vector<Step> steps_;
  TensorStore tensors_;
};

}  // namespace allot
