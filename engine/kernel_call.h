#pragma once

#include <vector>

#include "core/kernel.h"
#include "core/memory_planner.h"
#include "engine/tensor_store.h"

namespace allot {

// Calls a kernel on a step's tensors, wherever they are at the time.
class KernelCall {
 public:
  explicit KernelCall(const StepTensors& tensors)
      : tensors_(tensors), inputs_(tensors.inputs.size()), outputs_(tensors.outputs.size()) {}

  const StepTensors& tensors() const { return tensors_; }

  Status operator()(const Kernel& kernel, const TensorStore& store, std::byte* scratch, ParallelFor& threads) {
    for (size_t i = 0; i < inputs_.size(); ++i) inputs_[i] = store.data(tensors_.inputs[i]);
    for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i] = store.data(tensors_.outputs[i]);
    return kernel.run({inputs_, outputs_, scratch, threads});
  }

 private:
  StepTensors tensors_;
  std::vector<std::byte*> inputs_;
  std::vector<std::byte*> outputs_;
};

}  // namespace allot
