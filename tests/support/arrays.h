// Making and reading the arrays and byte strings that tests pass around.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "allot/tools/array.h"

namespace allot::test {

inline std::span<const std::byte> BytesOf(std::string_view text) { return std::as_bytes(std::span(text)); }

inline std::string StringOf(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <typename T>
Array ArrayOf(const Shape& shape, const std::vector<T>& values, const Quantization& quantization = {}) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
  return {{.type = DataTypeOf<T>(), .shape = shape, .quantization = quantization}, {bytes.begin(), bytes.end()}};
}

// Empty when T is not the array's type.
template <typename T>
std::vector<T> ValuesOf(const Array& array) {
  const std::span<const T> values = array.view().values<T>();
  return {values.begin(), values.end()};
}

}  // namespace allot::test
