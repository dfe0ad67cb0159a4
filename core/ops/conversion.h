// Operators that change the element type.
#pragma once

#include "core/operator.h"
#include "core/quantization.h"

namespace allot::ops {

// From float32 to codes, or from codes to other codes. In the latter case one side may be int32.
OpDef Quantize();
// From codes or float16 to float32.
OpDef Dequantize();
// As C++ converts, without regard to quantization.
OpDef Cast();
// The same bytes as another type. A last axis appears or vanishes to make up for a different element size.
OpDef Bitcast();

// Rounds floats to the values that codes of `bits` bits could stand for.
struct FakeQuantAttrs {
  float min = 0;
  float max = 0;
  int bits = 8;
  bool narrow_range = false;  // The lowest code is not used.
};
OpDef FakeQuant();
// Those values. The range is moved a little, so that 0 is one of them.
struct FakeQuantLevels {
  explicit FakeQuantLevels(const FakeQuantAttrs& attrs);
  float step;
  Range<float> range;
};

}  // namespace allot::ops
