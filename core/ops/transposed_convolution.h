// Convolutions that spread each input pixel over a patch of the output. The attributes are ConvAttrs, without dilation,
// and the filter is [output channels, height, width, input channels].
#pragma once

#include "core/ops/convolution.h"

namespace allot::ops {

// Inputs: the output's shape, the filter, NHWC data, an optional bias.
OpDef TransposeConv();
// MediaPipe's form, which works out the output's shape itself. Inputs: the data, the filter, the bias.
OpDef TransposeConvWithBias();

// Of either, as WindowAxis::Spread gives it.
Window2d TransposedWindow(const NodeView& node);

}  // namespace allot::ops
