#include "core/passes/fold_constants.h"

#include "core/error.h"
#include "core/operator.h"

namespace allot {
namespace {

// A fold may widen weights, as from int8 to float32, but not turn a few bytes into a large tensor that stays in
// memory for good.
constexpr size_t kMaxGrowthFactor = 4;
constexpr size_t kAlwaysFoldedBytes = size_t{1} << 20;

bool WorthRunning(const NodeView& node) {
  if (!node.node().op->prepare || !node.node().op->precisions.contains(node.precision())) return false;
  size_t read = 0;
  size_t written = 0;
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i)) continue;
    if (!node.input(i).constant) return false;
    read += node.input(i).byte_size();
  }
  for (int i = 0; i < node.output_count(); ++i) written += node.output(i).byte_size();
  return written <= kAlwaysFoldedBytes + kMaxGrowthFactor * read;
}

Status RunKernel(Graph& graph, const Node& node) {
  const NodeView view(graph, node);
  ALLOT_ASSIGN(const Kernel kernel, node.op->prepare(view));
  ALLOT_ASSIGN(const Buffer scratch, Buffer::Allocate(kernel.scratch_bytes));

  std::vector<Bytes> arguments(node.inputs.size());
  std::vector<std::byte*> inputs;
  for (int i = 0; i < view.input_count(); ++i) {
    if (view.has_input(i)) {
      ALLOT_ASSIGN(arguments[i], view.input(i).Values());
    }
    inputs.push_back(const_cast<std::byte*>(arguments[i].data()));
  }
  std::vector<Buffer> results(node.outputs.size());
  std::vector<std::byte*> outputs;
  for (int i = 0; i < view.output_count(); ++i) {
    ALLOT_ASSIGN(results[i], Buffer::Allocate(view.output(i).byte_size()));
    outputs.push_back(results[i].data());
  }

  ParallelFor one_thread;
  ALLOT_TRY(kernel.run({inputs, outputs, scratch.data(), one_thread}));
  for (size_t i = 0; i < results.size(); ++i) graph.tensors[node.outputs[i]].constant = {Bytes(std::move(results[i]))};
  return {};
}

}  // namespace

Result<bool> FoldConstants(Graph& graph, const Node& node) {
  const NodeView view(graph, node);
  if (node.dynamic || IsStateful(view)) return false;
  if (view.def().fold) {
    ALLOT_ASSIGN(std::optional<Constant> known, view.def().fold(view));
    if (known) {
      graph.tensors[node.outputs[0]].constant = std::move(known);
      return true;
    }
  }
  if (!WorthRunning(view)) return false;
  if (const Status status = RunKernel(graph, node); !status.ok()) return Within("node " + view.label(), status.error());
  return true;
}

}  // namespace allot
