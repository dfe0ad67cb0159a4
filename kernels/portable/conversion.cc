#include "kernels/portable/conversion.h"

#include <cmath>

#include "core/half.h"
#include "core/ops/conversion.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/elementwise.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/wrapping.h"

namespace allot::kernels {
namespace {

// Calls visit(begin, end, quantizer) for each run of elements that share a scale.
template <typename Visit>
void ForEachScale(const TensorInfo& tensor, const Visit& visit) {
  const Quantization& quantization = tensor.quantization;
  const int64_t count = tensor.element_count();
  if (!quantization.per_axis()) return visit(0, count, Quantizer(tensor));
  const int64_t run = ElementCount(tensor.shape, quantization.axis + 1, tensor.shape.size());
  for (int64_t begin = 0; begin < count; begin += run) {
    visit(begin, begin + run, Quantizer(tensor, begin / run % tensor.shape[quantization.axis]));
  }
}

template <typename T>
void Dequantize(const TensorInfo& tensor, const std::byte* values, float* reals) {
  const auto* codes = reinterpret_cast<const T*>(values);
  ForEachScale(tensor, [&](int64_t begin, int64_t end, const Quantizer quantizer) {
    for (int64_t i = begin; i < end; ++i) {
      if constexpr (sizeof(T) > 2) {
        reals[i] = quantizer.scale * static_cast<float>(codes[i]);
      } else {
        reals[i] = quantizer.Dequantize(codes[i]);
      }
    }
  });
}

template <typename T>
void Quantize(const TensorInfo& tensor, const float* reals, std::byte* values) {
  auto* codes = reinterpret_cast<T*>(values);
  ForEachScale(tensor, [&](int64_t begin, int64_t end, const Quantizer quantizer) {
    for (int64_t i = begin; i < end; ++i) codes[i] = static_cast<T>(quantizer.Quantize(reals[i]));
  });
}

Result<Kernel> PrepareQuantize(const NodeView& node) {
  const Tensor& input = node.input();
  const TensorInfo& output = node.output();
  if (input.type == DataType::kFloat32) {
    return MakeKernel([output](const Buffers& buffers) { FromFloat(output, buffers.in<float>(), buffers.outputs[0]); });
  }
  const Requantizer requantize(input, output);
  // A Requantizer relies on codes and zero points of 16 bits at most.
  const auto rescale = [requantize](int32_t code) {
    return Plus(requantize.multiplier.Apply(Minus(code, requantize.from_zero_point)), requantize.to_zero_point);
  };
  if (output.type == DataType::kInt32) {
    return ForCodeType(input.type, [&]<typename In>(In) { return Mapping<In, int32_t>(node, rescale); });
  }
  if (input.type == DataType::kInt32) {
    return ForCodeType(output.type, [&]<typename Out>(Out) {
      return Mapping<int32_t, Out>(node, [=](int32_t code) { return requantize.codes.Clamp(rescale(code)); });
    });
  }
  if (ElementSize(input.type) == 1 && ElementSize(output.type) == 1)
    return LookingUp(node, Tabulate(input.type, requantize));
  return ForCodeType(input.type, [&]<typename In>(In) {
    return ForCodeType(output.type, [&]<typename Out>(Out) { return Mapping<In, Out>(node, requantize); });
  });
}

Result<Kernel> PrepareDequantize(const NodeView& node) {
  return MakeKernel([input = TensorInfo(node.input())](const Buffers& buffers) {
    ToFloat(input, buffers.inputs[0], buffers.out<float>());
  });
}

Result<Kernel> PrepareFakeQuant(const NodeView& node) {
  const ops::FakeQuantLevels levels(node.attrs<ops::FakeQuantAttrs>());
  return Mapping<float>(node, [step = levels.step, range = levels.range, inverse = 1 / levels.step](float x) {
    return std::round((range.Clamp(x) - range.min) * inverse) * step + range.min;
  });
}

}  // namespace

void ToFloat(const TensorInfo& tensor, const std::byte* values, float* reals) {
  switch (tensor.type) {
    case DataType::kInt8:
      return Dequantize<int8_t>(tensor, values, reals);
    case DataType::kUInt8:
      return Dequantize<uint8_t>(tensor, values, reals);
    case DataType::kInt16:
      return Dequantize<int16_t>(tensor, values, reals);
    case DataType::kInt32:
      return Dequantize<int32_t>(tensor, values, reals);
    case DataType::kInt64:
      return Dequantize<int64_t>(tensor, values, reals);
    case DataType::kFloat16: {
      const auto* halves = reinterpret_cast<const uint16_t*>(values);
      std::transform(halves, halves + tensor.element_count(), reals, HalfToFloat);
      return;
    }
    default:
      std::copy_n(reinterpret_cast<const float*>(values), tensor.element_count(), reals);
  }
}

void FromFloat(const TensorInfo& tensor, const float* reals, std::byte* values) {
  switch (tensor.type) {
    case DataType::kInt8:
      return Quantize<int8_t>(tensor, reals, values);
    case DataType::kUInt8:
      return Quantize<uint8_t>(tensor, reals, values);
    case DataType::kInt16:
      return Quantize<int16_t>(tensor, reals, values);
    case DataType::kFloat16:
      std::transform(reals, reals + tensor.element_count(), reinterpret_cast<uint16_t*>(values), FloatToHalf);
      return;
    default:
      std::copy_n(reals, tensor.element_count(), reinterpret_cast<float*>(values));
  }
}

Result<Bytes> FloatValues(const Tensor& constant) {
  ALLOT_ASSIGN(const Bytes values, constant.Values());
  ALLOT_ASSIGN(Buffer reals, Buffer::Allocate(constant.element_count() * sizeof(float)));
  ToFloat(constant, values.data(), reals.as<float>().data());
  return Bytes(std::move(reals));
}

ALLOT_OPERATOR("QUANTIZE", {ops::Quantize(), kQuantized | PrecisionSet{Precision::kInt32}, PrepareQuantize});
ALLOT_OPERATOR("DEQUANTIZE", {ops::Dequantize(), kQuantized | PrecisionSet{Precision::kFloat16}, PrepareDequantize});
ALLOT_OPERATOR("FAKE_QUANT", {ops::FakeQuant(), kFloat, PrepareFakeQuant});

}  // namespace allot::kernels
