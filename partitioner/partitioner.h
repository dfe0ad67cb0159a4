// Verdicts and costs in, a Plan out. The partitioner runs nothing and knows no delegate by name.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "allot/plan.h"
#include "core/graph.h"
#include "core/support.h"
#include "core/timing.h"

namespace allot {

struct Candidate {
  const SupportTable* support = nullptr;
  Timing timing;
  bool requested = false;
  std::optional<Refusal> absence;
  std::map<int, Refusal> failures;  // By node: what it accepted, and then could not compile or run.
};

// The `priority` policy: each node goes to the first candidate that takes it, and the nodes are grouped into as few
// segments as can run one after another. A node that none takes is left without a segment.
// The plan's nodes and tensors are those of `graph`, index for index. Its memory is left for the engine to fill in.
Plan Place(const Graph& graph, std::span<const Candidate> candidates, bool allow_fp16);

}  // namespace allot
