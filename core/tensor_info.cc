#include <fmt/format.h>

#include "allot/tensor.h"

namespace allot {
namespace {

struct TypeFacts {
  std::string_view name;
  size_t size;
};

// In the order of DataType.
constexpr TypeFacts kTypes[] = {
    {"float32", 4}, {"float16", 2},   {"float64", 8},     {"bfloat16", 2}, {"int8", 1},     {"int16", 2},
    {"int32", 4},   {"int64", 8},     {"uint8", 1},       {"uint16", 2},   {"uint32", 4},   {"uint64", 8},
    {"bool", 1},    {"complex64", 8}, {"complex128", 16}, {"string", 0},   {"resource", 0}, {"variant", 0},
};
static_assert(std::size(kTypes) == static_cast<size_t>(DataType::kVariant) + 1);

}  // namespace

std::string_view Name(DataType type) { return kTypes[static_cast<int>(type)].name; }

size_t ElementSize(DataType type) { return kTypes[static_cast<int>(type)].size; }

int64_t ElementCount(std::span<const int64_t> shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

std::string ToString(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::string ToString(const TensorInfo& tensor) {
  return fmt::format("{} {}", ToString(tensor.shape), Name(tensor.type));
}

}  // namespace allot
