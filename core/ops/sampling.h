// Operators of ONNX that read NHWC data at positions which are data too.
#pragma once

#include "core/operator.h"

namespace allot::ops {

struct GridSampleAttrs {
  enum class Mode { kLinear, kNearest, kCubic };
  enum class Outside { kZeros, kBorder, kReflection };
  Mode mode = Mode::kLinear;
  Outside outside = Outside::kZeros;
  bool align_corners = false;
};
// Inputs: the data, and [N, height, width, 2] positions, as x and y from -1 to 1.
OpDef GridSample();

struct RoiAlignAttrs {
  int64_t height = 1;
  int64_t width = 1;
  int64_t samples = 0;  // Along each side of a cell. 0 means one for each pixel that the cell covers.
  float scale = 1;      // From the boxes' units to pixels.
  bool takes_maximum = false;
  bool half_pixel = true;
};
// Inputs: the data, boxes [R, 4] as x1, y1, x2, y2, and the image of each. The output is [R, height, width, channels].
OpDef RoiAlign();

}  // namespace allot::ops
