#include "core/passes/open_variables.h"

#include <algorithm>

#include "core/ops/resources.h"

namespace allot {

void MarkOpenVariables(Module& module) {
  struct Uses {
    std::vector<Tensor*> reads;
    std::vector<const Tensor*> values;  // Read or assigned.
  };
  using Name = std::pair<std::string, std::string>;
  std::map<Name, Uses> variables;
  for (Graph& graph : module.graphs) {
    std::map<int, Name> names;  // By handle. Handles that come in as arguments count as one variable, without a name.
    for (const Node& node : graph.nodes) {
      const NodeView view(graph, node);
      if (view.type() == "VAR_HANDLE") {
        const auto& attrs = view.attrs<ops::VariableAttrs>();
        names[node.outputs[0]] = {attrs.container, attrs.name};
      } else if (view.type() == "READ_VARIABLE") {
        Uses& uses = variables[names[node.inputs[0]]];
        uses.values.push_back(uses.reads.emplace_back(&graph.tensors[node.outputs[0]]));
      } else if (view.type() == "ASSIGN_VARIABLE") {
        variables[names[node.inputs[0]]].values.push_back(&view.input(1));
      }
    }
  }

  for (const auto& [name, uses] : variables) {
    const Shape& first = uses.values[0]->shape;
    const bool open = std::ranges::any_of(
        uses.values, [&](const Tensor* value) { return value->shape != first || !value->shape_signature.empty(); });
    for (Tensor* read : uses.reads) read->dynamic = open;
  }
}

}  // namespace allot
