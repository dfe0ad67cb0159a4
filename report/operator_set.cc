#include <algorithm>
#include <set>

#include "allot/tools/report.h"
#include "core/error.h"
#include "core/operator.h"

namespace allot {

Result<std::string> OperatorSetCode(std::span<const Model> models) {
  std::set<std::string_view> used;
  for (const Model& model : models) {
    ALLOT_REQUIRE(model.module().operator_set != "onnx", kUnsupported,
                  "an OperatorSet is for .tflite files; write one with `allot convert` first");
    for (const Graph& graph : model.module().graphs) {
      for (const Node& node : graph.nodes) used.insert(node.op->def.name);
    }
    // A signature that lists a tensor twice copies it with this.
    for (const StoredSignature& signature : model.module().signatures) {
      std::set<int> tensors;
      for (const auto* bindings : {&signature.inputs, &signature.outputs}) {
        for (const auto& binding : *bindings) {
          if (!tensors.insert(binding.tensor).second) used.insert("CAST");
        }
      }
    }
  }
  // Only Allot's own names get into the code, and never a model's.
  std::string list;
  for (const std::string_view name : OperatorNames()) {
    if (used.contains(name)) list += fmt::format("{}\n      \"{}\"", list.empty() ? "" : ",", name);
  }
  return fmt::format(
      "// Written by `allot ops --for`. Load the model with this set, and the linker drops all other operators.\n"
      "#pragma once\n\n#include <allot/operators.h>\n\n"
      "inline allot::OperatorSet ModelOperators() {{\n  return allot::OperatorSet::Of<{}>();\n}}\n",
      list);
}

}  // namespace allot
