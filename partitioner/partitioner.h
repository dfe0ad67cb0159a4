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

struct PlacementOptions {
  bool allow_fp16 = false;
  bool fuse = true;
};

// The `priority` policy: each node goes to the first candidate that takes it, and the nodes are grouped into as few
// segments as can run one after another. A node that none takes is left without a segment.
// The plan's nodes and tensors are those of `graph`, index for index, and `graph` gets the fusions that the plan
// records. Subgraphs and memory are left for the engine to fill in.
Plan Place(Graph& graph, std::span<const Candidate> candidates, const PlacementOptions& options = {});

}  // namespace allot
