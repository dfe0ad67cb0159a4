#include "formats/tflite/tensors.h"

#include <algorithm>
#include <limits>

#include "core/error.h"
#include "core/quantization.h"
#include "core/text.h"

namespace allot::tflite {
namespace {

Result<DataType> ReadType(TensorType type) {
  using enum DataType;
  static constexpr std::pair<TensorType, DataType> kTypes[] = {
      {TensorType::FLOAT32, kFloat32},   {TensorType::FLOAT16, kFloat16},     {TensorType::FLOAT64, kFloat64},
      {TensorType::BFLOAT16, kBFloat16}, {TensorType::INT8, kInt8},           {TensorType::INT16, kInt16},
      {TensorType::INT32, kInt32},       {TensorType::INT64, kInt64},         {TensorType::UINT8, kUInt8},
      {TensorType::UINT16, kUInt16},     {TensorType::UINT32, kUInt32},       {TensorType::UINT64, kUInt64},
      {TensorType::BOOL, kBool},         {TensorType::COMPLEX64, kComplex64}, {TensorType::COMPLEX128, kComplex128},
      {TensorType::STRING, kString},     {TensorType::RESOURCE, kResource},   {TensorType::VARIANT, kVariant},
  };
  for (const auto& [stored, read] : kTypes) {
    if (stored == type) return read;
  }
  const std::string name = ToLower(EnumNameTensorType(type));
  return MakeError(ErrorCode::kUnsupported, "its type, {}, is not supported",
                   name.empty() ? fmt::format("number {}", static_cast<int>(type)) : name);
}

bool IsPlainInteger(DataType type) { return type == DataType::kInt32 || type == DataType::kInt64; }

Result<allot::Quantization> ReadQuantization(const Quantization* stored, const allot::Tensor& tensor) {
  allot::Quantization quantization;
  if (!stored || !(IsCodeType(tensor.type) || IsPlainInteger(tensor.type))) return quantization;
  ALLOT_REQUIRE(stored->scheme_type() == Scheme::NONE, kUnsupported,
                "its quantization is blockwise or custom, which is not supported");
  quantization.scales = ToVector<float>(stored->scales());
  if (quantization.empty()) return quantization;

  using Limits = std::numeric_limits<int32_t>;
  for (const int64_t zero_point : ToVector<int64_t>(stored->zero_points())) {
    quantization.zero_points.push_back(
        static_cast<int32_t>(std::clamp<int64_t>(zero_point, Limits::min(), Limits::max())));
  }
  if (quantization.zero_points.size() < 2) {  // One, or none, serves every channel.
    const int32_t shared = quantization.zero_points.empty() ? 0 : quantization.zero_points[0];
    quantization.zero_points.assign(quantization.scales.size(), shared);
  }
  // Old converters give a bias the axis of its filter.
  quantization.axis = quantization.per_axis() && tensor.rank() > 1 ? stored->axis() : 0;
  return quantization;
}

}  // namespace

Result<Bytes> TensorReader::BufferAt(uint32_t index) const {
  const uint32_t count = SizeOf(model_.buffers());
  if (index == 0 && count == 0) return Bytes();
  ALLOT_VALIDATE(index < count, "buffer index {} is out of range; the model has {}", index, Counted(count, "buffer"));
  const Buffer& buffer = *model_.buffers()->Get(index);
  if (buffer.offset() > 1) {
    ALLOT_VALIDATE(buffer.offset() <= file_.size() && buffer.size() <= file_.size() - buffer.offset(),
                   "buffer {} ends past the end of the file, which must be truncated", index);
    return file_.Share(file_.span().subspan(buffer.offset(), buffer.size()));
  }
  if (!buffer.data()) return Bytes();
  return file_.Share(std::as_bytes(std::span(buffer.data()->data(), buffer.data()->size())));
}

Result<std::optional<Constant>> TensorReader::ReadConstant(const Tensor& stored, const allot::Tensor& tensor) {
  ALLOT_ASSIGN(Bytes bytes, BufferAt(stored.buffer()));
  // An empty tensor has all its values without a buffer.
  if (bytes.size() == 0 && std::ranges::count(tensor.shape, 0) == 0) return std::optional<Constant>();
  ALLOT_REQUIRE(!stored.sparsity(), kUnsupported, "it is stored sparse, which is not supported");
  ALLOT_TRY(CheckShape(tensor.shape, tensor.type));
  ALLOT_VALIDATE(bytes.size() >= tensor.byte_size(), "its buffer has {} bytes, but {} takes {}", bytes.size(),
                 ToString(tensor), tensor.byte_size());

  // What may steer a shape or an index must not change after validation, as a mapped file can.
  const bool may_steer = IsPlainInteger(tensor.type) && tensor.quantization.empty();
  const bool aligned = reinterpret_cast<uintptr_t>(bytes.data()) % std::max<size_t>(ElementSize(tensor.type), 1) == 0;
  const bool has_tail = bytes.size() > 0 && std::cmp_greater_equal(file_.data() + file_.size() - bytes.data(),
                                                                   bytes.size() + kReadableTail);
  if (may_steer || !aligned || !has_tail) {
    if (!copies_.contains(stored.buffer())) {
      ALLOT_ASSIGN(copies_[stored.buffer()], Bytes::CopyOf(bytes.span()));
    }
    bytes = copies_[stored.buffer()];
  }
  return std::optional(Constant{bytes.Share(bytes.span().first(tensor.byte_size()))});
}

Result<allot::Tensor> TensorReader::Read(const Tensor& stored, bool computed) {
  allot::Tensor tensor;
  tensor.name = ToText(stored.name());
  tensor.shape = ToVector<int64_t>(stored.shape());
  if (Shape signature = ToVector<int64_t>(stored.shape_signature()); std::ranges::count(signature, -1) != 0) {
    tensor.shape_signature = std::move(signature);
  }
  ALLOT_ASSIGN(tensor.type, ReadType(stored.type()));
  ALLOT_ASSIGN(tensor.quantization, ReadQuantization(stored.quantization(), tensor));
  ALLOT_TRY(BufferAt(stored.buffer()));
  tensor.is_state = stored.is_variable() && !computed;
  if (!computed && !tensor.is_state) {
    ALLOT_ASSIGN(tensor.constant, ReadConstant(stored, tensor));
  }
  return tensor;
}

}  // namespace allot::tflite
