#include "engine/operands.h"

#include "core/error.h"

namespace allot {

Result<Operands> Operands::Of(const NodeView& node) {
  Operands operands;
  operands.outputs_ = node.node().outputs;
  for (int i = 0; i < node.input_count(); ++i) {
    Input& input = operands.inputs_.emplace_back(Input{node.node().inputs[i]});
    if (!node.input(i).constant) continue;
    ALLOT_ASSIGN(input.constant, node.input(i).Values());
  }
  return operands;
}

TensorView Operands::input(const TensorStore& store, size_t position) const {
  const auto& [tensor, constant] = inputs_[position];
  return {store.info(tensor), constant ? constant->data() : store.data(tensor)};
}

}  // namespace allot
