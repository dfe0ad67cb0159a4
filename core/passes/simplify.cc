#include "core/passes/simplify.h"

#include "core/error.h"
#include "core/log.h"
#include "core/ops/opaque.h"
#include "core/passes/fold_constants.h"
#include "core/passes/infer_shapes.h"
#include "core/passes/remove_dead_nodes.h"
#include "core/text.h"

namespace allot {
namespace {

Status SetInputShapes(Graph& graph, std::span<const Shape> shapes) {
  if (shapes.empty()) return {};
  ALLOT_REQUIRE(shapes.size() == graph.inputs.size(), kInvalidArgument, "{} given, but the model has {}",
                Counted(shapes.size(), "input shape"), Counted(graph.inputs.size(), "input"));
  for (size_t i = 0; i < shapes.size(); ++i) {
    Tensor& input = graph.tensors[graph.inputs[i]];
    if (input.shape == shapes[i]) continue;
    const Status status = CheckShape(shapes[i], input.type);
    ALLOT_REQUIRE(status.ok(), kInvalidInput, "input '{}': {}", input.name, status.error().message);
    ALLOT_REQUIRE(!input.quantization.per_axis(), kInvalidInput,
                  "input '{}' is quantized per channel, and cannot be resized", input.name);
    input.shape = shapes[i];
  }
  return {};
}

// Inference and folding share one sweep, because a folded value often decides a later shape. Returns the folds.
Result<size_t> InferAndFold(Graph& graph) {
  std::vector<Node> kept;
  bool shapes_are_declared = false;
  for (Node& node : graph.nodes) {
    shapes_are_declared |= IsOpaque(node);
    if (const Status status = InferShapes(graph, node); !status.ok()) {
      // Past an opaque node there is only the file's word for shapes, which may be stale. Such a model cannot run
      // anyway, and a misfit must not hide why.
      if (!shapes_are_declared) return status.error();
      MarkDynamic(graph, node);
    }
    ALLOT_ASSIGN(const bool folded, FoldConstants(graph, node));
    if (!folded) kept.push_back(std::move(node));
  }
  const size_t folds = graph.nodes.size() - kept.size();
  graph.nodes = std::move(kept);
  return folds;
}

}  // namespace

Result<Graph> Simplify(Graph graph, std::span<const Shape> input_shapes, const Log& log) {
  LogInfo(log, "Optimizing the graph");
  ALLOT_TRY(SetInputShapes(graph, input_shapes));
  ALLOT_ASSIGN(const size_t folded, InferAndFold(graph));
  LogInfo(log, "Constant folding: {} folded", Counted(folded, "node"));
  const size_t dead = RemoveDeadNodes(graph);
  LogInfo(log, "Dead nodes: {} removed", Counted(dead, "node"));
  return graph;
}

}  // namespace allot
