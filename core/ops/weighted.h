// What convolutions and fully connected layers have in common: an input, weights and an optional bias.
#pragma once

#include "core/graph.h"

namespace allot::ops {

// Checks that the types make one of the precisions, that per-channel scales lie along `channel_axis` of the weights,
// and that the bias, which may be null, has a value for each channel.
Status CheckWeighted(const Tensor& input, const Tensor& weights, int channel_axis, const Tensor* bias,
                     const Tensor& output);

// The same for a node whose inputs are in that order.
Status CheckWeighted(const NodeView& node, int channel_axis);

}  // namespace allot::ops
