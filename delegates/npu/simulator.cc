#include "delegates/npu/simulator.h"

#include <algorithm>

#include "core/error.h"
#include "core/half.h"
#include "core/memory_planner.h"
#include "kernels/portable/kernels.h"

namespace allot::npu {
namespace {

Status RoundConstant(Tensor& tensor) {
  ALLOT_ASSIGN(const Bytes values, tensor.Values());
  ALLOT_ASSIGN(Buffer rounded, Buffer::Allocate(values.size()));
  std::ranges::transform(values.as<float>(), rounded.as<float>().begin(), RoundToHalf);
  tensor.constant = {Bytes(std::move(rounded))};
  return {};
}

class Simulator {
 public:
  explicit Simulator(Graph segment) : graph_(std::move(segment)) {}

  Status Prepare() {
    for (Tensor& tensor : graph_.tensors) {
      if (tensor.constant && tensor.type == DataType::kFloat32) ALLOT_TRY(RoundConstant(tensor));
    }
    size_t scratch_bytes = 0;
    for (const Node& node : graph_.nodes) {
      ALLOT_ASSIGN(Kernel kernel, kernels::Prepare({graph_, node}));
      ALLOT_ASSIGN(BoundKernel layer, BoundKernel::Bind({graph_, node}, std::move(kernel)));
      scratch_bytes = std::max(scratch_bytes, layer.scratch_bytes());
      layers_.push_back(std::move(layer));
    }
    const MemoryLayout layout = PlanMemory(TensorBlocks(graph_));
    ALLOT_ASSIGN(memory_, Buffer::Allocate(layout.bytes));
    ALLOT_ASSIGN(scratch_, Buffer::Allocate(scratch_bytes));
    for (const size_t offset : layout.offsets) addresses_.push_back(memory_.data() + offset);
    return {};
  }

  Status Run(const Buffers& buffers) {
    for (size_t i = 0; i < graph_.inputs.size(); ++i) {
      const MutableTensorView input = View(graph_.inputs[i]);
      std::copy_n(buffers.inputs[i], input.bytes().size(), input.bytes().begin());
      Round(input);
    }
    for (size_t i = 0; i < layers_.size(); ++i) {
      ALLOT_TRY(layers_[i].Run(addresses_, scratch_.data(), buffers.parallel_for));
      for (const int output : graph_.nodes[i].outputs) Round(View(output));
    }
    for (size_t i = 0; i < graph_.inputs.size(); ++i) {
      if (graph_.tensors[graph_.inputs[i]].is_state)
        std::ranges::copy(View(graph_.inputs[i]).bytes(), buffers.inputs[i]);
    }
    for (size_t i = 0; i < graph_.outputs.size(); ++i)
      std::ranges::copy(View(graph_.outputs[i]).bytes(), buffers.outputs[i]);
    return {};
  }

 private:
  MutableTensorView View(int tensor) const { return {graph_.tensors[tensor], addresses_[tensor]}; }

  static void Round(const MutableTensorView& tensor) {
    for (float& value : tensor.values<float>()) value = RoundToHalf(value);
  }

  Graph graph_;
  std::vector<BoundKernel> layers_;
  Buffer memory_;
  Buffer scratch_;
  std::vector<std::byte*> addresses_;
};

}  // namespace

Result<Kernel> Simulate(const Graph& segment) {
  const auto simulator = std::make_shared<Simulator>(segment);
  ALLOT_TRY(simulator->Prepare());
  return MakeKernel([simulator](const Buffers& buffers) { return simulator->Run(buffers); });
}

}  // namespace allot::npu
