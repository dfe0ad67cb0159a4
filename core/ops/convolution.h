// Inputs: NHWC data, the filter, an optional bias.
#pragma once

#include <optional>

#include "core/operator.h"
#include "core/ops/activation.h"
#include "core/ops/window.h"

namespace allot::ops {

struct ConvAttrs {
  Padding padding = Padding::kSame;
  Size2d stride;
  Size2d dilation;
  Activation activation = Activation::kNone;
  // Zeros around the input, with VALID padding. No file holds these: they come from fusing a PAD.
  struct Margins {
    Size2d before;
    Size2d after;
  };
  std::optional<Margins> margins = {};
};

// The filter is [output channels, height, width, input channels / groups].
OpDef Conv2d();
Window2d ConvWindow(const NodeView& node);
int64_t ConvGroups(const NodeView& node);

// The filter is [1, height, width, input channels * multiplier].
OpDef DepthwiseConv2d();
Window2d DepthwiseWindow(const NodeView& node);

}  // namespace allot::ops
