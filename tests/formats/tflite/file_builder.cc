#include "tests/formats/tflite/file_builder.h"

namespace allot::test {
namespace {

using flatbuffers::Offset;

class Writer {
 public:
  std::vector<std::byte> Write(const StoredModel& model) {
    std::vector<Offset<tflite::Subgraph>> graphs;
    graphs.reserve(model.graphs.size());
    for (const StoredGraph& graph : model.graphs) graphs.push_back(Write(graph));
    std::vector<Offset<tflite::Signature>> signatures;
    for (const NamedInterface& signature : model.signatures) {
      std::vector<Offset<tflite::NamedTensor>> inputs;
      std::vector<Offset<tflite::NamedTensor>> outputs;
      for (const auto& [name, tensor] : signature.inputs)
        inputs.push_back(tflite::CreateNamedTensorDirect(out_, name.c_str(), tensor));
      for (const auto& [name, tensor] : signature.outputs)
        outputs.push_back(tflite::CreateNamedTensorDirect(out_, name.c_str(), tensor));
      signatures.push_back(tflite::CreateSignatureDirect(out_, &inputs, &outputs, signature.key.c_str()));
    }
    tflite::FinishModelBuffer(out_, tflite::CreateModelDirect(out_, model.version, &codes_, &graphs, nullptr, &buffers_,
                                                              nullptr, &signatures));
    const auto* start = reinterpret_cast<const std::byte*>(out_.GetBufferPointer());
    std::vector<std::byte> file(start, start + out_.GetSize());
    for (const StoredTensor* tensor : appended_) {
      file.resize(tensor->offset);
      for (const uint8_t value : tensor->data) file.push_back(std::byte{value});
    }
    return file;
  }

 private:
  Offset<tflite::Subgraph> Write(const StoredGraph& graph) {
    std::vector<Offset<tflite::Tensor>> tensors;
    tensors.reserve(graph.tensors.size());
    for (const StoredTensor& tensor : graph.tensors) tensors.push_back(Write(tensor));
    std::vector<Offset<tflite::Operator>> operators;
    operators.reserve(graph.operators.size());
    for (const StoredOperator& op : graph.operators) operators.push_back(Write(op));
    return tflite::CreateSubgraphDirect(out_, &tensors, &graph.inputs, &graph.outputs, &operators);
  }

  Offset<tflite::Tensor> Write(const StoredTensor& tensor) {
    const auto buffer = static_cast<uint32_t>(tensor.buffer >= 0 ? tensor.buffer : buffers_.size());
    buffers_.push_back(tflite::CreateBufferDirect(out_, tensor.offset ? nullptr : &tensor.data, tensor.offset,
                                                  tensor.offset ? tensor.data.size() : 0));
    if (tensor.offset) appended_.push_back(&tensor);
    const auto quantization =
        tflite::CreateQuantizationDirect(out_, nullptr, nullptr, &tensor.scales, &tensor.zero_points);
    return tflite::CreateTensorDirect(out_, &tensor.shape, tensor.type, buffer, tensor.name.c_str(), quantization,
                                      false, 0, &tensor.shape_signature);
  }

  Offset<tflite::Operator> Write(const StoredOperator& op) {
    const auto short_code = static_cast<int8_t>(std::min(op.code, tflite::Builtin::PLACEHOLDER_FOR_GREATER_OP_CODES));
    codes_.push_back(tflite::CreateOperatorCodeDirect(out_, short_code, op.custom_name.c_str(), op.version,
                                                      op.short_code_only ? tflite::Builtin::ADD : op.code));
    const Offset<void> options = op.options ? op.options(out_) : 0;
    return tflite::CreateOperatorDirect(out_, static_cast<uint32_t>(codes_.size() - 1), &op.inputs, &op.outputs,
                                        op.options_type, options, &op.custom_options);
  }

  flatbuffers::FlatBufferBuilder out_;
  std::vector<const StoredTensor*> appended_;
  std::vector<Offset<tflite::OperatorCode>> codes_;
  std::vector<Offset<tflite::Buffer>> buffers_ = {tflite::CreateBuffer(out_)};
};

}  // namespace

std::vector<std::byte> StoredModel::Write() const { return Writer().Write(*this); }

}  // namespace allot::test
