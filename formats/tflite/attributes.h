// From an operator's stored options to the attributes that its definition names.
#pragma once

#include <string_view>

#include "core/graph.h"
#include "formats/tflite/flat.h"

namespace allot::tflite {

// Both leave the node as it is if the operator has no attributes.
Status ReadBuiltinAttributes(Builtin code, const Operator& stored, Node& node);
Status ReadCustomAttributes(std::string_view name, std::span<const uint8_t> options, Node& node);

}  // namespace allot::tflite
