#pragma once

#include "formats/onnx/value.h"

namespace allot::onnx {

// As NumPy's, by one matrix product for each operand after the first.
Value Einsum(std::string equation, const Values& operands);

}  // namespace allot::onnx
