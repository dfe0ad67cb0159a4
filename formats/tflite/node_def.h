#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "allot/status.h"

namespace allot::tflite {

// The attributes of a select-TF node. Its options are a FlexBuffer vector of the operator's name and TensorFlow's
// NodeDef, a protocol buffer. An attribute that is absent has TensorFlow's default, which the caller gives.
class NodeDef {
 public:
  static Result<NodeDef> Parse(std::span<const std::byte> options);

  // Booleans and types too.
  int64_t Integer(std::string_view name, int64_t absent = 0) const;
  float Real(std::string_view name, float absent) const;
  std::string Text(std::string_view name, std::string_view absent = "") const;
  std::vector<int64_t> Integers(std::string_view name, const std::vector<int64_t>& absent = {}) const;

  struct Value {
    int64_t integer = 0;
    float real = 0;
    std::string text;
    std::vector<int64_t> integers;
  };

 private:
  const Value* Find(std::string_view name) const;

  std::map<std::string, Value, std::less<>> attributes_;
};

}  // namespace allot::tflite
