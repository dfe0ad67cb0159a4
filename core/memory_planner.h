// Packs tensors into one arena, so that those which are never alive together share bytes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/graph.h"

namespace allot {

// Memory that is needed from one step to another, both included.
struct Block {
  size_t bytes = 0;
  int first_step = 0;
  int last_step = 0;
};

struct MemoryLayout {
  std::vector<size_t> offsets;  // One for each block, and a multiple of kAlignment.
  size_t bytes = 0;
  size_t lower_bound_bytes = 0;  // The most that is alive at once.
  size_t unshared_bytes = 0;
};

MemoryLayout PlanMemory(std::span<const Block> blocks);

// The tensors that one step reads and writes.
struct StepTensors {
  std::vector<int> inputs;
  std::vector<int> outputs;
};

// One block for each tensor of `graph`. It is empty for constants, dynamic tensors and those that no step touches.
// The graph's inputs and state last through all steps, and its outputs to the end.
std::vector<Block> TensorBlocks(const Graph& graph, std::span<const StepTensors> steps);
// The same with each node as a step.
std::vector<Block> TensorBlocks(const Graph& graph);

}  // namespace allot
