#include "kernels/portable/float_fallback.h"

#include "core/error.h"
#include "core/operator.h"
#include "core/quantization.h"
#include "kernels/portable/conversion.h"

namespace allot::kernels {
namespace {

bool StandsForFloat(const Tensor& tensor) {
  const bool is_bias = tensor.constant && !tensor.quantization.empty() && kIndices.contains(PrecisionOf(tensor.type));
  return IsCodeType(tensor.type) || tensor.type == DataType::kFloat16 || is_bias;
}

class FloatKernel {
 public:
  static Result<Kernel> Prepare(const NodeView& node) {
    FloatKernel kernel;
    kernel.input_count_ = node.input_count();
    kernel.operands_.resize(node.input_count() + node.output_count());

    // The same node with float32 tensors, in a graph of its own.
    Graph graph;
    Node twin = node.node();
    for (int position = 0; position < std::ssize(kernel.operands_); ++position) {
      const int output = position - node.input_count();
      if (output < 0 && !node.has_input(position)) continue;
      (output < 0 ? twin.inputs[position] : twin.outputs[output]) = static_cast<int>(graph.tensors.size());
      Tensor& tensor = graph.tensors.emplace_back(output < 0 ? node.input(position) : node.output(output));
      const bool steers = output < 0 && node.def().steering.contains(position);
      if (StandsForFloat(tensor) && !steers) ALLOT_TRY(kernel.Convert(position, tensor));
    }

    ALLOT_ASSIGN(kernel.inner_, twin.op->prepare(NodeView(graph, twin)));
    const size_t scratch_bytes = kernel.float_bytes_ + kernel.inner_.scratch_bytes;
    return MakeKernel(std::move(kernel), scratch_bytes);
  }

  Status operator()(const Buffers& buffers) {
    const std::span<std::byte*> operands = operands_;
    const auto original = [&](size_t position) {
      return position < input_count_ ? buffers.inputs[position] : buffers.outputs[position - input_count_];
    };
    for (size_t position = 0; position < operands.size(); ++position) operands[position] = original(position);
    for (const auto& [position, values] : constants_) operands[position] = const_cast<std::byte*>(values.data());
    for (const Variable& variable : variables_) {
      operands[variable.position] = buffers.scratch + variable.offset;
      if (variable.read)
        ToFloat(variable.info, original(variable.position), reinterpret_cast<float*>(operands[variable.position]));
    }
    ALLOT_TRY(inner_.run({operands.first(input_count_), operands.subspan(input_count_), buffers.scratch + float_bytes_,
                          buffers.parallel_for}));
    for (const Variable& variable : variables_) {
      if (variable.written)
        FromFloat(variable.info, reinterpret_cast<float*>(operands[variable.position]), original(variable.position));
    }
    return {};
  }

 private:
  struct Variable {
    size_t position;  // Among the inputs and then the outputs.
    TensorInfo info;
    size_t offset;  // Of its float32 form, in the scratch.
    bool read;
    bool written;
  };

  // Makes `tensor` float32, and notes how its values get there.
  Status Convert(size_t position, Tensor& tensor) {
    if (tensor.constant) {
      ALLOT_ASSIGN(const Bytes reals, FloatValues(tensor));
      tensor.constant = {reals};
      constants_.emplace_back(position, reals);
    } else {
      const bool is_input = position < input_count_;
      variables_.push_back({position, tensor, float_bytes_, is_input, !is_input || tensor.is_state});
      float_bytes_ += AlignUp(tensor.element_count() * sizeof(float));
    }
    tensor.type = DataType::kFloat32;
    tensor.quantization = {};
    return {};
  }

  Kernel inner_;
  std::vector<std::pair<size_t, Bytes>> constants_;
  std::vector<Variable> variables_;
  std::vector<std::byte*> operands_;
  size_t input_count_ = 0;
  size_t float_bytes_ = 0;
};

}  // namespace

Result<Kernel> PrepareThroughFloat(const NodeView& node) { return FloatKernel::Prepare(node); }

}  // namespace allot::kernels
