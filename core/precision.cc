#include "core/precision.h"

namespace allot {

Precision PrecisionOf(DataType activations) {
  using enum Precision;
  // In the order of DataType.
  constexpr Precision kByType[] = {kFloat32, kFloat16,   kFloat64,    kBFloat16, kInt8,   kInt16x8,
                                   kInt32,   kInt64,     kUInt8,      kUInt16,   kUInt32, kUInt64,
                                   kBool,    kComplex64, kComplex128, kString,   kHandle, kHandle};
  static_assert(std::size(kByType) == static_cast<size_t>(DataType::kVariant) + 1);
  return kByType[static_cast<int>(activations)];
}

std::string_view Name(Precision precision) {
  constexpr std::string_view kNames[] = {"float32",  "fp16",    "dynamic-range", "int8",       "uint8",  "int16x8",
                                         "int32",    "int64",   "bool",          "uint16",     "uint32", "uint64",
                                         "bfloat16", "float64", "complex64",     "complex128", "string", "handle"};
  static_assert(std::size(kNames) == kPrecisionCount);
  return kNames[static_cast<int>(precision)];
}

std::vector<Precision> PrecisionSet::members() const {
  std::vector<Precision> members;
  for (int i = 0; i < kPrecisionCount; ++i) {
    if (contains(static_cast<Precision>(i))) members.push_back(static_cast<Precision>(i));
  }
  return members;
}

}  // namespace allot
