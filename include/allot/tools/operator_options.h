#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace allot {

// A member of an enumeration, such as a padding, is given by its name or its number.
using OptionValue = std::variant<bool, int64_t, double, std::string, std::vector<int64_t>, std::vector<double>>;

// An operator's options by name. Those of a builtin are the fields of its table in formats/tflite/schema.fbs.
using OperatorOptions = std::map<std::string, OptionValue, std::less<>>;

}  // namespace allot
