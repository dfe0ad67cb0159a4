#include "engine/custom_operators.h"

#include "core/error.h"
#include "core/ops/opaque.h"

namespace allot {
namespace {

// A node as the public API shows it.
struct Description {
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  Bytes options;

  static Result<Description> Of(const NodeView& node) {
    Description description;
    for (int i = 0; i < node.input_count(); ++i) {
      ALLOT_VALIDATE(node.has_input(i), "input {} is left out, which a custom operator does not allow", i);
      description.inputs.push_back(node.input(i));
    }
    for (int i = 0; i < node.output_count(); ++i) description.outputs.push_back(node.output(i));
    if (const auto* attrs = std::any_cast<CustomAttrs>(&node.node().attributes)) description.options = attrs->options;
    return description;
  }
};

Result<Kernel> Prepare(const CustomOperator& op, const NodeView& node) {
  ALLOT_ASSIGN(Description described, Description::Of(node));
  // Shared, because the views point into it, and the kernel may be moved.
  const auto description = std::make_shared<const Description>(std::move(described));
  std::vector<TensorView> inputs;
  std::vector<MutableTensorView> outputs;
  for (const TensorInfo& input : description->inputs) inputs.emplace_back(input, nullptr);
  for (const TensorInfo& output : description->outputs) outputs.emplace_back(output, nullptr);

  return MakeKernel(
      [=, run = kQuantized.contains(node.precision()) ? op.run_quantized : op.run](const Buffers& buffers) mutable {
        for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = {description->inputs[i], buffers.inputs[i]};
        for (size_t i = 0; i < outputs.size(); ++i) outputs[i] = {description->outputs[i], buffers.outputs[i]};
        return run({inputs, outputs, description->options.span()});
      });
}

Operator Wrap(const CustomOperator& op) {
  OpDef def = OpaqueOperator().def;  // Any number of operands, and for all that is known, state.
  def.name = op.name;
  def.custom = true;
  def.infer = [infer = op.infer](const NodeView& node) -> Result<Shapes> {
    ALLOT_ASSIGN(const Description description, Description::Of(node));
    return infer({description.inputs, description.outputs, description.options.span()});
  };
  const PrecisionSet precisions = (kMovable - kConvertibleToFloat) | (op.run_quantized ? kQuantized : PrecisionSet());
  return {std::move(def), precisions, [op](const NodeView& node) { return Prepare(op, node); }};
}

}  // namespace

Status AddCustomOperators(std::span<const CustomOperator> operators, Registry& registry) {
  for (const CustomOperator& op : operators) {
    ALLOT_REQUIRE(!op.name.empty() && op.infer && op.run, kUnsupported,
                  "the custom operator '{}' needs a name, `infer` and `run`", op.name);
    ALLOT_REQUIRE(!registry.Find(op.name), kUnsupported, "there already is an operator named '{}'", op.name);
    registry.Add(Wrap(op));
  }
  return {};
}

}  // namespace allot
