#include "core/ops/control_flow.h"

namespace allot::ops {
namespace {

// They only pass tensors on, whatever their precision.
OpDef Calling(std::string_view name, int least_inputs) {
  return {
      .name = std::string(name),
      .inputs = {least_inputs, Arity::kAny},
      .outputs = {0, Arity::kAny},
      .precision = [](const NodeView& node) { return node.output_count() > 0 ? ByOutput(node) : Precision::kHandle; },
  };
}

}  // namespace

std::span<const std::shared_ptr<const Graph>> SubgraphsOf(const Node& node) {
  const auto* attrs = std::any_cast<SubgraphAttrs>(&node.attributes);
  return attrs ? attrs->graphs : std::span<const std::shared_ptr<const Graph>>();
}

OpDef If() { return Calling(kIf, 1); }

OpDef Case() { return Calling(kCase, 1); }

OpDef While() { return Calling(kWhile, 1); }

OpDef CallOnce() {
  OpDef def = Calling(kCallOnce, 0);
  def.inputs = def.outputs = {0};
  def.stateful = true;
  return def;
}

OpDef Composite() { return Calling(kComposite, 0); }

int FirstArgument(const NodeView& node) { return node.type() == kIf || node.type() == kCase ? 1 : 0; }

}  // namespace allot::ops
