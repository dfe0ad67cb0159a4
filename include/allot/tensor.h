// What a tensor is: its element type, shape and quantization, and a view of its values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace allot {

enum class DataType {
  kFloat32,
  kFloat16,
  kFloat64,
  kBFloat16,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kBool,
  kComplex64,
  kComplex128,
  kString,
  kResource,
  kVariant,
};

// NumPy's name where it has one, such as "float32".
std::string_view Name(DataType type);

// An element of a string tensor is a std::string_view. The characters of an input must stay where they are while the
// session runs and its outputs are read; those of an output last until the next run. A resource is an int32 handle.
// A variant has no elements that Allot can hold.
constexpr size_t ElementSize(DataType type) {
  // In the order of DataType.
  constexpr size_t kSizes[] = {4, 2, 8, 2, 1, 2, 4, 8, 1, 2, 4, 8, 1, 8, 16, sizeof(std::string_view), 4, 0};
  static_assert(std::size(kSizes) == static_cast<size_t>(DataType::kVariant) + 1);
  return kSizes[static_cast<int>(type)];
}

template <typename T>
consteval DataType DataTypeOf() {
  if constexpr (std::is_same_v<T, float>) return DataType::kFloat32;
  if constexpr (std::is_same_v<T, double>) return DataType::kFloat64;
  if constexpr (std::is_same_v<T, int8_t>) return DataType::kInt8;
  if constexpr (std::is_same_v<T, int16_t>) return DataType::kInt16;
  if constexpr (std::is_same_v<T, int32_t>) return DataType::kInt32;
  if constexpr (std::is_same_v<T, int64_t>) return DataType::kInt64;
  if constexpr (std::is_same_v<T, uint8_t>) return DataType::kUInt8;
  if constexpr (std::is_same_v<T, uint16_t>) return DataType::kUInt16;
  if constexpr (std::is_same_v<T, uint32_t>) return DataType::kUInt32;
  if constexpr (std::is_same_v<T, uint64_t>) return DataType::kUInt64;
  if constexpr (std::is_same_v<T, bool>) return DataType::kBool;
  if constexpr (std::is_same_v<T, std::string_view>) return DataType::kString;
  // Any other type runs off the end, which does not compile.
}

// Outermost dimension first; pictures are NHWC. A scalar has no dimensions.
using Shape = std::vector<int64_t>;

constexpr int64_t ElementCount(std::span<const int64_t> shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

// Such as "[1, 224, 224, 3]".
std::string ToString(const Shape& shape);

// real = scale * (code - zero_point), with one pair for the tensor or one for each index along `axis`.
struct Quantization {
  std::vector<float> scales;  // Empty when the tensor is not quantized.
  std::vector<int32_t> zero_points;
  int axis = 0;

  bool empty() const { return scales.empty(); }
  bool per_axis() const { return scales.size() > 1; }
  // Codes without a quantization stand for themselves.
  float scale(int64_t index = 0) const { return empty() ? 1.0F : scales[per_axis() ? index : 0]; }
  int32_t zero_point(int64_t index = 0) const { return empty() ? 0 : zero_points[per_axis() ? index : 0]; }

  bool operator==(const Quantization&) const = default;
};

struct TensorInfo {
  std::string name;
  DataType type = DataType::kFloat32;
  Shape shape;
  Quantization quantization;
  // `shape` with -1 for each dimension that the model's author left open. Empty when none is.
  Shape shape_signature;

  int rank() const { return static_cast<int>(shape.size()); }
  int64_t element_count() const { return ElementCount(shape); }
  size_t byte_size() const { return static_cast<size_t>(element_count()) * ElementSize(type); }
};

// Such as "[1, 64] float32".
std::string ToString(const TensorInfo& tensor);

// A tensor's values in row-major order, in memory that belongs to someone else.
template <typename Byte>
class BasicTensorView {
 public:
  BasicTensorView(const TensorInfo& info, Byte* data) : info_(&info), data_(data) {}
  operator BasicTensorView<const std::byte>() const
    requires(!std::is_const_v<Byte>)
  {
    return {*info_, data_};
  }

  const TensorInfo& info() const { return *info_; }
  std::span<Byte> bytes() const { return {data_, info_->byte_size()}; }

  // Empty when T is not the tensor's element type.
  template <typename T>
  auto values() const {
    using Element = std::conditional_t<std::is_const_v<Byte>, const T, T>;
    if (info_->type != DataTypeOf<T>()) return std::span<Element>();
    return std::span(reinterpret_cast<Element*>(data_), static_cast<size_t>(info_->element_count()));
  }

 private:
  const TensorInfo* info_;
  Byte* data_;
};

using TensorView = BasicTensorView<const std::byte>;
using MutableTensorView = BasicTensorView<std::byte>;

}  // namespace allot
