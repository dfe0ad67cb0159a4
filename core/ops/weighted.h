// What convolutions and fully connected layers have in common: an input, weights and an optional bias.
#pragma once

#include "core/graph.h"

namespace allot::ops {

// Checks that the types make one of the precisions, that per-channel scales lie along `channel_axis` of the weights,
// and that the bias, which may be null, has a value for each channel.
Status CheckWeighted(const Tensor& input, const Tensor& weights, int channel_axis, const Tensor* bias,
                     const Tensor& output);

// Where a layer's inputs are. The weights are always input 1.
struct LayerInputs {
  int data = 0;
  int bias = 2;

  // A transposed convolution starts with its output's shape.
  static LayerInputs Of(const NodeView& node);
};

// Null if the layer has none.
const Tensor* BiasOf(const NodeView& node);
inline const Tensor& DataOf(const NodeView& node) { return node.input(LayerInputs::Of(node).data); }

// CheckWeighted for a layer's own tensors.
Status CheckWeighted(const NodeView& node, int channel_axis);

}  // namespace allot::ops
