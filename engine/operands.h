#pragma once

#include <vector>

#include "core/graph.h"
#include "engine/tensor_store.h"

namespace allot {

// The tensors of a node that the engine runs itself. Constant inputs are not in the store, so they are kept here.
class Operands {
 public:
  static Result<Operands> Of(const NodeView& node);

  size_t input_count() const { return inputs_.size(); }
  TensorView input(const TensorStore& store, size_t position) const;
  // The indices of the outputs in the store.
  const std::vector<int>& outputs() const { return outputs_; }

 private:
  struct Input {
    int tensor;
    std::optional<Bytes> constant;
  };
  std::vector<Input> inputs_;
  std::vector<int> outputs_;
};

}  // namespace allot
