#include "delegates/xnnpack/subgraph_builder.h"

#include <algorithm>

#include "core/error.h"
#include "core/quantization.h"
#include "kernels/portable/conversion.h"

namespace allot::xnnpack {
namespace {

std::string_view Describe(xnn_status status) {
  switch (status) {
    case xnn_status_invalid_parameter:
      return "invalid parameter";
    case xnn_status_unsupported_parameter:
      return "unsupported parameter";
    case xnn_status_unsupported_hardware:
      return "unsupported processor";
    case xnn_status_out_of_memory:
      return "out of memory";
    default:
      return "invalid state";
  }
}

std::vector<bool> NeededTensors(const Graph& segment) {
  std::vector<bool> needed(segment.tensors.size());
  for (const int output : segment.outputs) needed[output] = true;
  for (auto node = segment.nodes.rbegin(); node != segment.nodes.rend(); ++node) {
    if (std::ranges::none_of(node->outputs, [&](int output) { return needed[output]; })) continue;
    ForEachInput(*node, [&](int input) { needed[input] = true; });
  }
  return needed;
}

xnn_datatype CodeTypeOf(DataType type) {
  return type == DataType::kInt8    ? xnn_datatype_qint8
         : type == DataType::kUInt8 ? xnn_datatype_quint8
                                    : xnn_datatype_qint32;
}

}  // namespace

Status Check(xnn_status status, std::string_view action) {
  ALLOT_REQUIRE(status == xnn_status_success, kDevice, "XNNPACK reports {} when {}", Describe(status), action);
  return {};
}

SubgraphBuilder::SubgraphBuilder(const Graph& segment)
    : segment_(segment),
      subgraph_(nullptr, xnn_delete_subgraph),
      ids_(segment.tensors.size(), XNN_INVALID_VALUE_ID),
      needed_(NeededTensors(segment)) {
  xnn_subgraph_t handle = nullptr;
  Try(xnn_create_subgraph(static_cast<uint32_t>(segment.inputs.size() + segment.outputs.size()), 0, &handle),
      "creating a subgraph");
  subgraph_.reset(handle);
  if (!handle) return;
  uint32_t external_id = 0;
  const auto expose = [&](int index, uint32_t flag) {
    const Tensor& tensor = segment.tensors[index];
    ids_[index] = Define(tensor, tensor.shape, nullptr, external_id++, flag);
  };
  for (const int input : segment.inputs) expose(input, XNN_VALUE_FLAG_EXTERNAL_INPUT);
  for (const int output : segment.outputs) expose(output, XNN_VALUE_FLAG_EXTERNAL_OUTPUT);
}

void SubgraphBuilder::Try(xnn_status status, std::string_view action) {
  if (status_.ok()) status_ = Check(status, action);
}

uint32_t SubgraphBuilder::Value(const Tensor& tensor) {
  uint32_t& id = ids_[&tensor - segment_.tensors.data()];
  if (id == XNN_INVALID_VALUE_ID) {
    id = Define(tensor, tensor.shape, tensor.constant ? Keep(tensor.Values(), operands_) : nullptr,
                XNN_INVALID_VALUE_ID, 0);
  }
  return id;
}

uint32_t SubgraphBuilder::Temporary(const TensorInfo& like, const Shape& shape) {
  return Define(like, shape, nullptr, XNN_INVALID_VALUE_ID, 0);
}

SubgraphBuilder::Layer SubgraphBuilder::DefineLayer(const Tensor& input, const Tensor& weights, int channel_axis,
                                                    const Tensor* bias, Hybrid hybrid) {
  if (!weights.constant || (bias && !bias->constant)) {
    return {Value(input), Value(weights), bias ? Value(*bias) : XNN_INVALID_VALUE_ID};
  }
  const bool is_hybrid = input.type == DataType::kFloat32 && IsCodeType(weights.type);
  const bool expands = is_hybrid && hybrid.quantized_axes == 0;
  const bool per_channel = IsCodeType(weights.type) && !expands && (is_hybrid || weights.quantization.per_axis());
  const auto scales_times = [&](float factor) {
    std::vector<float> scales(weights.shape[channel_axis] * hybrid.matrices);
    for (int64_t i = 0; i < std::ssize(scales); ++i) {
      scales[i] = weights.quantization.scale(i % weights.shape[channel_axis]) * factor;
    }
    return scales;
  };

  Layer layer{is_hybrid && !expands ? QuantizeDynamically(input, hybrid.quantized_axes) : Value(input), 0,
              XNN_INVALID_VALUE_ID};
  const void* values = Keep(expands ? kernels::FloatValues(weights) : weights.Values(), weights_);
  layer.weights = per_channel
                      ? DefinePerChannel(xnn_datatype_qcint8, weights.shape, channel_axis, scales_times(1), values)
                      : Define(expands ? input : weights, weights.shape, values, XNN_INVALID_VALUE_ID, 0);
  if (!bias) return layer;

  // The bias is added to the sums as it is, whatever scale the file gives it.
  const Shape channels = {weights.shape[channel_axis]};
  const void* offsets = Keep(bias->Values(), weights_);
  layer.bias = per_channel && !is_hybrid ? DefinePerChannel(xnn_datatype_qcint32, channels, 0,
                                                            scales_times(input.quantization.scale()), offsets)
                                         : Define({.type = bias->type}, channels, offsets, XNN_INVALID_VALUE_ID, 0);
  return layer;
}

uint32_t SubgraphBuilder::QuantizeDynamically(const Tensor& input, int axes) {
  const std::vector<size_t> dims = Dims(input.shape);
  uint32_t id = XNN_INVALID_VALUE_ID;
  Try(xnn_define_dynamically_quantized_tensor_value(subgraph(), xnn_datatype_qdint8, dims.size(), axes, dims.data(),
                                                    XNN_INVALID_VALUE_ID, 0, &id),
      "declaring a tensor");
  Try(xnn_define_unary(subgraph(), xnn_unary_convert, nullptr, Value(input), id, 0), "quantizing an input");
  return id;
}

uint32_t SubgraphBuilder::Define(const TensorInfo& tensor, const Shape& shape, const void* data, uint32_t external_id,
                                 uint32_t flags) {
  const std::vector<size_t> dims = Dims(shape);
  uint32_t id = XNN_INVALID_VALUE_ID;
  Try(tensor.type == DataType::kFloat32
          ? xnn_define_tensor_value(subgraph(), xnn_datatype_fp32, dims.size(), dims.data(), data, external_id, flags,
                                    &id)
          : xnn_define_quantized_tensor_value(subgraph(), CodeTypeOf(tensor.type), tensor.quantization.zero_point(),
                                              tensor.quantization.scale(), dims.size(), dims.data(), data, external_id,
                                              flags, &id),
      "declaring a tensor");
  return id;
}

uint32_t SubgraphBuilder::DefinePerChannel(xnn_datatype type, const Shape& shape, int axis, std::vector<float> scales,
                                           const void* data) {
  const std::vector<size_t> dims = Dims(shape);
  uint32_t id = XNN_INVALID_VALUE_ID;
  Try(xnn_define_channelwise_quantized_tensor_value(subgraph(), type, scales_.emplace_back(std::move(scales)).data(),
                                                    dims.size(), axis, dims.data(), data, XNN_INVALID_VALUE_ID, 0, &id),
      "declaring weights");
  return id;
}

const void* SubgraphBuilder::Keep(Result<Bytes> values, std::vector<Bytes>& keeper) {
  if (values.ok()) return keeper.emplace_back(*std::move(values)).data();
  if (status_.ok()) status_ = values.error();
  return nullptr;
}

}  // namespace allot::xnnpack
