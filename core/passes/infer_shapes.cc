#include "core/passes/infer_shapes.h"

#include "core/error.h"
#include "core/operator.h"

namespace allot {
namespace {

bool DependsOnData(const NodeView& node) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i)) continue;
    if (node.input(i).dynamic || (node.def().steering.contains(i) && !node.input(i).constant)) return true;
  }
  return false;
}

Status Infer(Graph& graph, const Node& node) {
  ALLOT_ASSIGN(Shapes shapes, node.op->def.infer(NodeView(graph, node)));
  ALLOT_VALIDATE(shapes.size() == node.outputs.size(), "it has {} outputs, but yields {}", node.outputs.size(),
                 shapes.size());
  for (size_t i = 0; i < shapes.size(); ++i) {
    Tensor& output = graph.tensors[node.outputs[i]];
    if (!node.op->prepare && shapes[i] == kShapeFromRun) {
      output.dynamic = true;
      continue;
    }
    if (const Status status = CheckShape(shapes[i], output.type); !status.ok()) {
      return Within(fmt::format("output {}", i), status.error());
    }
    const Quantization& quantization = output.quantization;
    ALLOT_VALIDATE(
        !quantization.per_axis() || (std::cmp_less(quantization.axis, shapes[i].size()) &&
                                     std::cmp_equal(shapes[i][quantization.axis], quantization.scales.size())),
        "output {} has {} scales along axis {}, but the shape {}", i, quantization.scales.size(), quantization.axis,
        ToString(shapes[i]));
    output.shape = std::move(shapes[i]);
  }
  return {};
}

}  // namespace

Status InferShapes(Graph& graph, Node& node) {
  const NodeView view(graph, node);
  if (DependsOnData(view)) {
    MarkDynamic(graph, node);
    return {};
  }
  const Status status = Infer(graph, node);
  return status.ok() ? status : Within(view.Locate(), status.error());
}

void MarkDynamic(Graph& graph, Node& node) {
  node.dynamic = true;
  for (const int output : node.outputs) graph.tensors[output].dynamic = true;
}

}  // namespace allot
