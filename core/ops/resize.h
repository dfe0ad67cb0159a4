// Inputs: NHWC data, and the new height and width. Quantized codes keep their meaning.
#pragma once

#include <vector>

#include "core/operator.h"

namespace allot::ops {

struct ResizeAttrs {
  bool align_corners = false;
  bool half_pixel_centers = false;
};

OpDef Resize(std::string name);

// An output position lies `weight` of the way from input position `low` to `high`.
struct LinearTap {
  int32_t low;
  int32_t high;
  float weight;
};

// One entry for each output position along `axis`, which is 1 or 2. Every delegate samples by these.
std::vector<LinearTap> LinearTaps(const NodeView& node, int axis);
std::vector<int32_t> NearestTaps(const NodeView& node, int axis);

}  // namespace allot::ops
