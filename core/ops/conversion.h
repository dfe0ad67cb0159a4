// Operators that change the element type.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// From float32 to codes, or from codes to other codes.
OpDef Quantize();
// From codes or float16 to float32.
OpDef Dequantize();
// As C++ converts, without regard to quantization.
OpDef Cast();

}  // namespace allot::ops
