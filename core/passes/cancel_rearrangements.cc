#include "core/passes/cancel_rearrangements.h"

#include "core/error.h"
#include "core/ops/rearranging.h"
#include "core/ops/reshape.h"
#include "core/quantization.h"

namespace allot {
namespace {

bool IsReshape(const NodeView& node) {
  return node.type() == "RESHAPE" || node.type() == "SQUEEZE" || node.type() == "EXPAND_DIMS";
}

// State may change between the two nodes.
bool CanSkip(const NodeView& first) {
  return !first.node().dynamic && !IsStateful(first) && SameQuantization(first.input(), first.output()) &&
         !first.input().quantization.per_axis();
}

}  // namespace

Result<size_t> CancelRearrangements(Graph& graph, const Registry& registry) {
  const Operator* reshape = registry.Find("RESHAPE");
  std::vector<const Node*> writers(graph.tensors.size());
  size_t pairs = 0;
  for (Node& node : graph.nodes) {
    for (const int output : node.outputs) writers[output] = &node;
    const NodeView second(graph, node);
    if (node.dynamic || !second.has_input(0) || !writers[node.inputs[0]]) continue;
    const NodeView first(graph, *writers[node.inputs[0]]);

    Shape steering;
    if (first.type() == "TRANSPOSE" && second.type() == "TRANSPOSE" && CanSkip(first)) {
      for (const int axis : ops::Permutation(second)) steering.push_back(ops::Permutation(first)[axis]);
    } else if (IsReshape(first) && IsReshape(second) && reshape && CanSkip(first)) {
      steering = second.output().shape;
      node.op = reshape;
      node.attributes = ops::ReshapeAttrs();
    } else {
      continue;
    }
    ALLOT_ASSIGN(const int list, AddIntegerList(graph, steering));
    node.inputs = {first.node().inputs[0], list};
    ++pairs;
  }
  return pairs;
}

}  // namespace allot
