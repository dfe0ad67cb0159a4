// A shared library with one custom operator, for `allot run MODEL --custom-ops libcustom_operator.so`.
// In an app, pass the same CustomOperator to Model::Load instead.
#include <allot/custom_operator.h>

#include <algorithm>
#include <cmath>

namespace {

using allot::CustomOperator;

allot::Result<std::vector<allot::Shape>> InferSoftsign(const CustomOperator::Signature& node) {
  const auto is_real = [](const allot::TensorInfo& tensor) {
    return tensor.type == allot::DataType::kFloat32 || tensor.type == allot::DataType::kInt8;
  };
  if (node.inputs.size() != 1 || node.outputs.size() != 1 || !is_real(node.inputs[0]) || !is_real(node.outputs[0])) {
    return allot::Error{allot::ErrorCode::kInvalidModel, "Softsign has one input and one output, of float32 or int8"};
  }
  return std::vector<allot::Shape>{node.inputs[0].shape};
}

// Without a quantized kernel, int8 tensors arrive here as float32.
allot::Status RunSoftsign(const CustomOperator::Call& call) {
  const std::span<const float> input = call.inputs[0].values<float>();
  const std::span<float> output = call.outputs[0].values<float>();
  if (input.size() != output.size()) return allot::Error{allot::ErrorCode::kInvalidModel, "Softsign cannot quantize"};
  std::ranges::transform(input, output.begin(), [](float x) { return x / (1 + std::fabs(x)); });
  return {};
}

}  // namespace

void AllotCustomOperatorsV1(std::vector<CustomOperator>* operators) {
  operators->push_back({"Softsign", InferSoftsign, RunSoftsign});
}
