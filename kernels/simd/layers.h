// Each layer's kernel. Weights and biases must be constant.
#pragma once

#include "core/error.h"
#include "core/operator.h"
#include "kernels/simd/tiling.h"

namespace allot::kernels::simd {

// A convolution with no more output channels than this may compute several pixels as one.
inline constexpr int64_t kMostFoldedChannels = 8;

// CONV_2D of one group, or FULLY_CONNECTED.
Result<TiledLayer> PrepareConvolution(const NodeView& node, const Target& target);
LayerWork WorkOfConvolution(const NodeView& node, const Routines& routines);

bool SuitsWinograd(const NodeView& node);
Result<TiledLayer> PrepareWinograd(const NodeView& node, const Target& target);
LayerWork WorkOfWinograd(const NodeView& node, const Routines& routines);

// With a multiplier of 1.
Result<TiledLayer> PrepareDepthwise(const NodeView& node, const Target& target);
// A convolution into a multiple of kChannelUnit channels, its epilogue, and a depthwise convolution of that.
Result<TiledLayer> PrepareExpansion(const NodeView& convolution, Epilogue between, const NodeView& depthwise,
                                    const Target& target);

// Neither operand may be constant, and the left one not transposed.
Result<TiledLayer> PrepareBatchMatMul(const NodeView& node, const Target& target);
LayerWork WorkOfBatchMatMul(const NodeView& node, const Routines& routines);

TiledLayer PrepareResize(const NodeView& node, const Target& target);
LayerWork WorkOfResize(const NodeView& node, const Routines& routines);

// Of 8-bit codes, along the last axis.
TiledLayer PrepareArgMax(const NodeView& node, const Target& target);

// A UNIDIRECTIONAL_SEQUENCE_LSTM of float32 values, with tanh, four gates and nothing optional. Its weights are all
// float32, or all symmetric int8.
Result<Kernel> PrepareLstm(const NodeView& node, const Target& target);

// It must convert no codes, and fill with zeros if at all.
Result<Kernel> PrepareMovement(const NodeView& node, const Routines& routines);

}  // namespace allot::kernels::simd
