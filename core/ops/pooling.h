// Pools over NHWC data. Padding takes no part in the result, and quantized codes keep their meaning.
#pragma once

#include "core/operator.h"
#include "core/ops/activation.h"
#include "core/ops/window.h"

namespace allot::ops {

struct PoolAttrs {
  Padding padding = Padding::kSame;
  Size2d stride;
  Size2d filter;
  Activation activation = Activation::kNone;
};

OpDef Pool2d(std::string name);
Window2d PoolWindow(const NodeView& node);

// MediaPipe's pair. The pool's second output tells where in its window each maximum was, as a float whose whole part
// counts the taps row by row. Unpooling takes both outputs, and puts the values back among zeros.
OpDef MaxPoolWithArgmax();
OpDef MaxUnpool();
// As WindowAxis::Spread gives it.
Window2d UnpoolWindow(const NodeView& node);

}  // namespace allot::ops
