// Convolutions of NDHWC data.
#pragma once

#include <array>

#include "core/operator.h"
#include "core/ops/activation.h"
#include "core/ops/window.h"

namespace allot::ops {

struct Conv3dAttrs {
  Padding padding = Padding::kSame;
  std::array<int64_t, 3> stride = {1, 1, 1};  // Depth, height, width.
  std::array<int64_t, 3> dilation = {1, 1, 1};
  Activation activation = Activation::kNone;
};

// Inputs: the data, a filter [depth, height, width, input channels, output channels], an optional bias.
OpDef Conv3d();
// Inputs: the output's shape, a filter [depth, height, width, output channels, input channels], the data, an optional
// bias.
OpDef Conv3dTranspose();

struct Window3d {
  bool transposed;  // The axes come from WindowAxis::Spread.
  int64_t batch;
  std::array<WindowAxis, 3> axes;
  int64_t input_channels;
  int64_t output_channels;

  Shape output_shape() const { return {batch, axes[0].output, axes[1].output, axes[2].output, output_channels}; }
};
Window3d Conv3dWindow(const NodeView& node);

}  // namespace allot::ops
