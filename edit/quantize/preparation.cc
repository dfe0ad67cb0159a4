#include "edit/quantize/preparation.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/fusion.h"
#include "core/ops/joining.h"
#include "core/passes/remove_dead_nodes.h"
#include "edit/editor.h"
#include "edit/graphs.h"

namespace allot::edit {

Status PreferProducts(Graph& graph, const Registry& registry) {
  Editor editor(graph, registry);
  for (Node& node : graph.nodes) {
    const NodeView view(graph, node);
    const bool divides = Is(view, "DIV") && view.input(1).constant;
    if (!(divides || Is(view, "NEG") || Is(view, "SQUARE")) || view.precision() != Precision::kFloat32) continue;
    editor.set_scope(node.name);
    if (divides) {
      ALLOT_ASSIGN(const Bytes divisors, view.input(1).Values());
      std::vector<float> factors;
      for (const float divisor : divisors.as<float>()) factors.push_back(1 / divisor);
      if (!std::ranges::all_of(factors, [](float factor) { return std::isnormal(factor); })) continue;
      node.inputs[1] = editor.Floats(factors, editor.shape(node.inputs[1]));
    } else {
      node.inputs.push_back(Is(view, "NEG") ? editor.Floats({-1}) : node.inputs[0]);
      if (view.input().rank() == 0) graph.tensors[node.inputs[1]].shape = {};
      node.attributes = ops::ArithmeticAttrs();
    }
    node.op = registry.Find("MUL");
  }
  return editor.status();
}

void FuseIntoLayers(Graph& graph) {
  const auto allows = [](Fusion fusion, int /*absorbed*/, int /*host*/) {
    return fusion == Fusion::kScale || fusion == Fusion::kShift || fusion == Fusion::kActivation;
  };
  const std::vector<int> hosts = Fuse(graph, {allows, [](int /*host*/, const NodeView& /*changed*/) { return true; }});
  for (int i = 0; i < std::ssize(hosts); ++i) {
    if (hosts[i] == i) continue;
    std::ranges::copy(graph.nodes[i].sources, std::back_inserter(graph.nodes[hosts[i]].sources));
    graph.nodes[i].op = nullptr;
  }
  std::erase_if(graph.nodes, [](const Node& node) { return node.op == nullptr; });
}

Status JoinOutputsLast(Graph& graph, const Registry& registry) {
  const std::vector<int> writers = Writers(graph);
  const auto is_written_by = [&](int tensor, std::string_view type) {
    return writers[tensor] != kNoNode && !graph.tensors[tensor].dynamic &&
           Is({graph, graph.nodes[writers[tensor]]}, type);
  };
  std::vector<bool> is_taken(graph.tensors.size());
  for (const Node& node : graph.nodes) ForEachInput(node, [&](int input) { is_taken[input] = true; });
  for (const int output : graph.outputs) {
    if (is_taken[output] || !is_written_by(output, "TRANSPOSE")) continue;
    is_taken[output] = true;
    const std::vector<int> operands = graph.nodes[writers[output]].inputs;
    if (!is_written_by(operands[0], "CONCATENATION")) continue;
    const Node join = graph.nodes[writers[operands[0]]];
    const Shape order = graph.tensors[operands[1]].Integers();
    const int64_t axis = (std::any_cast<ops::AxisAttrs>(join.attributes).axis + std::ssize(order)) % std::ssize(order);
    const auto place = std::ranges::find(order, axis);
    if (place == order.end() || join.inputs.size() < 2 || std::ranges::is_sorted(order)) continue;

    Editor editor(graph, registry);
    const std::string name = graph.tensors[output].name;
    editor.set_scope(name);
    std::vector<int> parts;
    for (const int part : join.inputs) {
      const int transposed = editor.Transpose(part, order);
      editor.Rename(transposed, fmt::format("{}/{}", name, parts.size()));
      parts.push_back(transposed);
    }
    editor.Replace(output, editor.Concat(parts, static_cast<int>(place - order.begin())));
    ALLOT_TRY(editor.status());
  }
  RemoveDeadNodes(graph);
  return {};
}

}  // namespace allot::edit
