#pragma once

#include <cstdint>
#include <vector>

#include "allot/tools/operator_options.h"

namespace allot::tflite {

// The usual form of a custom operator's options.
std::vector<uint8_t> EncodeFlexMap(const OperatorOptions& options);

}  // namespace allot::tflite
