#pragma once

#include <optional>

#include "core/ops/convolution.h"
#include "core/ops/pooling.h"
#include "core/ops/transposed_convolution.h"

namespace allot::npu {

// The window of a convolution or a pool.
inline std::optional<ops::Window2d> WindowOf(const NodeView& node) {
  if (node.type() == "CONV_2D") return ops::ConvWindow(node);
  if (node.type() == "DEPTHWISE_CONV_2D") return ops::DepthwiseWindow(node);
  if (node.type() == "TRANSPOSE_CONV") return ops::TransposedWindow(node);
  if (std::any_cast<ops::PoolAttrs>(&node.node().attributes)) return ops::PoolWindow(node);
  return {};
}

}  // namespace allot::npu
