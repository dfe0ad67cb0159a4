#include "delegates/npu/simulator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/half.h"
#include "core/log.h"
#include "core/memory_planner.h"
#include "core/precision.h"
#include "core/text.h"
#include "kernels/portable/kernels.h"

namespace allot::npu {
namespace {

// Rounds to fp16 in place. Returns the largest finite value that became infinite, or 0.
float Round(std::span<float> values) {
  float overflow = 0;
  for (float& value : values) {
    const float rounded = RoundToHalf(value);
    if (std::isinf(rounded) && std::isfinite(value) && std::abs(value) > std::abs(overflow)) overflow = value;
    value = rounded;
  }
  return overflow;
}

Result<float> RoundConstant(Tensor& tensor) {
  ALLOT_ASSIGN(const Bytes values, tensor.Values());
  ALLOT_ASSIGN(Buffer rounded, Buffer::Allocate(values.size()));
  std::copy_n(values.data(), values.size(), rounded.data());
  const float overflow = Round(rounded.as<float>());
  tensor.constant = {Bytes(std::move(rounded))};
  return overflow;
}

// For each tensor, whether it is float32 and a float layer reads or writes it. The float end of a QUANTIZE or a
// DEQUANTIZE is not: the user of an integer model has not allowed fp16.
std::vector<bool> HeldAsHalves(const Graph& graph) {
  std::vector<bool> halves(graph.tensors.size());
  const auto mark = [&](int tensor) { halves[tensor] = graph.tensors[tensor].type == DataType::kFloat32; };
  for (const Node& node : graph.nodes) {
    if (kQuantized.contains(NodeView(graph, node).precision())) continue;
    ForEachInput(node, mark);
    std::ranges::for_each(node.outputs, mark);
  }
  return halves;
}

class SimulatedSegment {
 public:
  SimulatedSegment(Graph segment, std::shared_ptr<Log> overflow_log)
      : graph_(std::move(segment)),
        halves_(HeldAsHalves(graph_)),
        overflows_(graph_.tensors.size()),
        overflow_log_(std::move(overflow_log)) {}

  Status Prepare() {
    for (size_t i = 0; i < graph_.tensors.size(); ++i) {
      if (!graph_.tensors[i].constant || !halves_[i]) continue;
      ALLOT_ASSIGN(overflows_[i], RoundConstant(graph_.tensors[i]));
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
      RoundIfHalves(graph_.inputs[i]);
    }
    for (size_t i = 0; i < layers_.size(); ++i) {
      ALLOT_TRY(layers_[i].Run(addresses_, scratch_.data(), buffers.parallel_for));
      const Node& node = graph_.nodes[i];
      for (const int output : node.outputs) RoundIfHalves(output);
      ForEachInput(
          node, [&](int input) { WarnOfOverflow(node, input, graph_.tensors[input].constant ? "weight" : "input"); });
      for (const int output : node.outputs) WarnOfOverflow(node, output, "output");
    }
    const auto copy_out = [&](int tensor, std::byte* to) {
      const auto bytes = View(tensor).bytes();
      std::copy_n(bytes.data(), bytes.size(), to);
    };
    for (size_t i = 0; i < graph_.inputs.size(); ++i) {
      if (graph_.tensors[graph_.inputs[i]].is_state) copy_out(graph_.inputs[i], buffers.inputs[i]);
    }
    for (size_t i = 0; i < graph_.outputs.size(); ++i) copy_out(graph_.outputs[i], buffers.outputs[i]);
    return {};
  }

 private:
  MutableTensorView View(int tensor) const { return {graph_.tensors[tensor], addresses_[tensor]}; }

  void RoundIfHalves(int tensor) {
    if (halves_[tensor]) overflows_[tensor] = Round(View(tensor).values<float>());
  }

  void WarnOfOverflow(const Node& node, int tensor, std::string_view role) {
    if (overflows_[tensor] == 0 || !overflow_log_->enabled(LogLevel::kWarning)) return;
    const std::string_view name = ShortName(graph_.tensors[tensor].name);
    LogWarning(std::exchange(*overflow_log_, {}),
               "Op: {} overflows fp16 on the NPU: its {}{} reaches {:.6g}, and fp16 ends at 65504; scale the values "
               "down, quantize the model, or keep the layers that see them in float32 with --pin GLOB=cpu",
               NodeView(graph_, node).label(), role, name == ShortName(node.name) ? "" : fmt::format(" '{}'", name),
               overflows_[tensor]);
  }

  Graph graph_;
  std::vector<bool> halves_;
  std::vector<float> overflows_;  // By tensor: what Round last returned.
  std::shared_ptr<Log> overflow_log_;
  std::vector<BoundKernel> layers_;
  Buffer memory_;
  Buffer scratch_;
  std::vector<std::byte*> addresses_;
};

}  // namespace

Result<Kernel> Simulator::Compile(const Graph& segment) const {
  const auto simulated = std::make_shared<SimulatedSegment>(segment, overflow_log_);
  ALLOT_TRY(simulated->Prepare());
  return MakeKernel([simulated](const Buffers& buffers) { return simulated->Run(buffers); });
}

}  // namespace allot::npu
