#include "analysis/inputs/reals.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/half.h"
#include "core/quantization.h"

namespace allot {
namespace {

struct Float16 {
  explicit Float16(double real = 0) : bits(FloatToHalf(static_cast<float>(real))) {}
  explicit operator double() const { return HalfToFloat(bits); }

  uint16_t bits;
};

// The upper half of a float32.
struct BFloat16 {
  explicit BFloat16(double real = 0) {
    const auto wide = std::bit_cast<uint32_t>(static_cast<float>(real));
    bits = std::isnan(real) ? 0x7FC0 : static_cast<uint16_t>((wide + 0x7FFF + (wide >> 16 & 1)) >> 16);
  }
  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }

  uint16_t bits;
};

// Calls `visit` with a value of the C++ type that stores a real type's elements.
template <typename Visitor>
auto VisitElementType(DataType type, const Visitor& visit) {
  // clang-format off
  switch (type) {
    case DataType::kFloat16:  return visit(Float16{});
    case DataType::kBFloat16: return visit(BFloat16{});
    case DataType::kFloat32:  return visit(float{});
    case DataType::kFloat64:  return visit(double{});
    case DataType::kInt8:     return visit(int8_t{});
    case DataType::kInt16:    return visit(int16_t{});
    case DataType::kInt32:    return visit(int32_t{});
    case DataType::kInt64:    return visit(int64_t{});
    case DataType::kUInt8:    return visit(uint8_t{});
    case DataType::kUInt16:   return visit(uint16_t{});
    case DataType::kUInt32:   return visit(uint32_t{});
    case DataType::kUInt64:   return visit(uint64_t{});
    default:                  return visit(bool{});
  }
  // clang-format on
}

template <typename T>
T Nearest(double real) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(real) || real <= static_cast<double>(Limits::min())) return Limits::min();
    if (real >= static_cast<double>(Limits::max())) return Limits::max();
    return static_cast<T>(std::round(real));
  } else {
    return static_cast<T>(real);
  }
}

Quantizer QuantizerAt(const TensorInfo& tensor, int64_t index) {
  if (!tensor.quantization.per_axis()) return Quantizer(tensor);
  const int axis = tensor.quantization.axis;
  return Quantizer(tensor, index / ElementCount(std::span(tensor.shape).subspan(axis + 1)) % tensor.shape[axis]);
}

}  // namespace

bool IsFloat(DataType type) {
  using enum DataType;
  return type == kFloat32 || type == kFloat16 || type == kFloat64 || type == kBFloat16;
}

bool IsInteger(DataType type) {
  using enum DataType;
  return IsCodeType(type) || type == kInt32 || type == kInt64 || type == kUInt16 || type == kUInt32 || type == kUInt64;
}

bool IsReal(DataType type) { return IsFloat(type) || IsInteger(type) || type == DataType::kBool; }

bool IsQuantized(const TensorInfo& tensor) { return IsCodeType(tensor.type) && !tensor.quantization.empty(); }

TensorInfo SplitComplex(TensorInfo tensor) {
  if (tensor.type == DataType::kComplex64 || tensor.type == DataType::kComplex128) {
    tensor.type = tensor.type == DataType::kComplex64 ? DataType::kFloat32 : DataType::kFloat64;
    tensor.shape.push_back(2);
  }
  return tensor;
}

RealReader::RealReader(TensorView tensor)
    : tensor_(tensor), size_(tensor.info().element_count()), data_(tensor.bytes().data()) {}

double RealReader::operator[](int64_t index) const {
  const TensorInfo& info = tensor_.info();
  const double stored = VisitElementType(info.type, [&](auto element) {
    std::memcpy(&element, data_ + index * sizeof(element), sizeof(element));
    return static_cast<double>(element);
  });
  return IsQuantized(info) ? QuantizerAt(info, index).Dequantize(static_cast<int32_t>(stored)) : stored;
}

RealWriter::RealWriter(MutableTensorView tensor) : tensor_(tensor), data_(tensor.bytes().data()) {}

void RealWriter::Set(int64_t index, double real) const {
  const TensorInfo& info = tensor_.info();
  const double stored = IsQuantized(info) ? QuantizerAt(info, index).Quantize(static_cast<float>(real)) : real;
  VisitElementType(info.type, [&](auto element) {
    element = Nearest<decltype(element)>(stored);
    std::memcpy(data_ + index * sizeof(element), &element, sizeof(element));
  });
}

}  // namespace allot
