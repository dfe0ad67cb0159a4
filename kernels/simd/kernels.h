// The tuned kernels.
#pragma once

#include <algorithm>

#include "core/chains.h"
#include "core/kernel.h"
#include "core/weight_cache.h"
#include "kernels/simd/routines.h"

namespace allot::kernels::simd {

// What a kernel is made for.
struct Target {
  const Routines& routines;
  int threads;
  const WeightCache* cache = nullptr;
};

// In 8 bits, any number of these in a row are one look-up, as long as their other operands are constant scalars.
inline constexpr std::string_view kTabulatedTypes[] = {"ADD",        "SUB", "MUL",  "LOGISTIC", "TANH", "HARD_SWISH",
                                                       "LEAKY_RELU", "ELU", "GELU", "RELU",     "RELU6"};

// Whether the nodes are one, or a chain that pays: see links.h and excitation.h.
bool RunsAsOne(const Graph& graph, Chain nodes);

// What the kernel of a CONV_2D, a FULLY_CONNECTED, a BATCH_MATMUL or a RESIZE_BILINEAR really does.
struct LayerWork {
  bool by_winograd = false;
  double multiply_adds = 0;
  double moved_elements = 0;  // Gathered, packed or transformed.
};
std::optional<LayerWork> WorkOfLayer(const NodeView& node, const Routines& routines);

// All the nodes of `graph`, which must run as one. The kernel's buffers are the graph's inputs and outputs.
Result<Kernel> Prepare(const Graph& graph, const Target& target);

// Of a tensor among the kernel's inputs.
inline size_t PositionOf(const Graph& graph, int tensor) {
  return std::ranges::find(graph.inputs, tensor) - graph.inputs.begin();
}

}  // namespace allot::kernels::simd
