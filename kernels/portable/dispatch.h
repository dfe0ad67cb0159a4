// From a DataType at run time to a kernel template.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

#include "core/error.h"
#include "core/kernel.h"

namespace allot::kernels {

// Booleans are read as bytes, because a file may hold any value in them.
template <typename T>
constexpr bool Stores(DataType type) {
  return type == DataTypeOf<T>() || (std::is_same_v<T, uint8_t> && type == DataType::kBool);
}

// Returns make(T()) for the T among Types that stores `type`.
template <typename... Types, typename Make>
Result<Kernel> ForType(DataType type, Make&& make) {
  std::optional<Result<Kernel>> kernel;
  if (((Stores<Types>(type) && (kernel.emplace(make(Types())), true)) || ...)) return *std::move(kernel);
  return MakeError(ErrorCode::kUnsupported, "there is no kernel for {}", Name(type));
}

template <typename Make>
Result<Kernel> ForCodeType(DataType type, Make&& make) {
  return ForType<int8_t, uint8_t, int16_t>(type, make);
}

// For kernels that treat codes as the numbers that they are.
template <typename Make>
Result<Kernel> ForOrderedType(DataType type, Make&& make) {
  return ForType<float, int8_t, uint8_t, int16_t, int32_t, int64_t>(type, make);
}

// For kernels that only move elements.
template <size_t Size>
struct Element {
  std::byte bytes[Size];
};

template <typename Make>
Result<Kernel> ForElementSize(DataType type, Make&& make) {
  switch (ElementSize(type)) {
    case 1:
      return make(Element<1>());
    case 2:
      return make(Element<2>());
    case 4:
      return make(Element<4>());
    case 8:
      return make(Element<8>());
    case 16:
      return make(Element<16>());
    default:
      return MakeError(ErrorCode::kUnsupported, "there is no kernel for {}", Name(type));
  }
}

// Reads indices of any signed type without a template instance for each.
class IndexReader {
 public:
  explicit IndexReader(const TensorInfo& indices) : type_(indices.type) {}

  int64_t operator()(const std::byte* indices, int64_t position) const {
    if (type_ == DataType::kInt32) return reinterpret_cast<const int32_t*>(indices)[position];
    if (type_ == DataType::kInt64) return reinterpret_cast<const int64_t*>(indices)[position];
    if (type_ == DataType::kInt16) return reinterpret_cast<const int16_t*>(indices)[position];
    return reinterpret_cast<const int8_t*>(indices)[position];
  }

 private:
  DataType type_;
};

// The same for writing. The index must fit the type.
class IndexWriter {
 public:
  explicit IndexWriter(const TensorInfo& indices) : size_(ElementSize(indices.type)) {}

  void operator()(std::byte* indices, int64_t position, int64_t index) const {
    std::memcpy(indices + position * size_, &index, size_);  // Little-endian.
  }

 private:
  size_t size_;
};

inline Status CheckIndex(int64_t index, int64_t size) {
  ALLOT_REQUIRE(index >= 0 && index < size, kInvalidInput, "index {} is out of range for a dimension of {}", index,
                size);
  return {};
}

}  // namespace allot::kernels
