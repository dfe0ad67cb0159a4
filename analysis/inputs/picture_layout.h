#pragma once

#include <optional>

#include "allot/tensor.h"

namespace allot {

// Which axes of a tensor make up a picture. A batch axis, if there is one, comes before them.
struct PictureLayout {
  int height_axis;
  int width_axis;
  int channels;  // 1 or 3.
  bool planar;   // Whether the channels come before the rows, as in NCHW.
};

// Knows NHWC, NCHW, the same without N, and grey NHW. Returns nothing for a tensor that cannot hold a picture.
std::optional<PictureLayout> PictureLayoutOf(const TensorInfo& input);

}  // namespace allot
