#include <fmt/format.h>

#include "allot/tensor.h"

namespace allot {

std::string_view Name(DataType type) {
  constexpr std::string_view kNames[] = {"float32", "float16",   "float64",    "bfloat16", "int8",     "int16",
                                         "int32",   "int64",     "uint8",      "uint16",   "uint32",   "uint64",
                                         "bool",    "complex64", "complex128", "string",   "resource", "variant"};
  static_assert(std::size(kNames) == static_cast<size_t>(DataType::kVariant) + 1);
  return kNames[static_cast<int>(type)];
}

std::string ToString(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::string ToString(const TensorInfo& tensor) {
  return fmt::format("{} {}", ToString(tensor.shape), Name(tensor.type));
}

}  // namespace allot
