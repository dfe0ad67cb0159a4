// FlatBuffers gives null for an absent field. These read it as empty.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "schema_generated.h"

namespace allot::tflite {

inline constexpr uint32_t kSchemaVersion = 3;

template <typename T>
uint32_t SizeOf(const flatbuffers::Vector<T>* vector) {
  return vector ? vector->size() : 0;
}

template <typename To, typename From>
std::vector<To> ToVector(const flatbuffers::Vector<From>* vector) {
  std::vector<To> values(SizeOf(vector));
  for (size_t i = 0; i < values.size(); ++i) {
    From value;  // Copied, because the verifier checks no alignment above four bytes.
    std::memcpy(&value, vector->Data() + i * sizeof(From), sizeof(From));
    values[i] = static_cast<To>(value);
  }
  return values;
}

inline std::string ToText(const flatbuffers::String* text) { return text ? text->str() : ""; }

}  // namespace allot::tflite
