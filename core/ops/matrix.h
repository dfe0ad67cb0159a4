// Matrix products.
#pragma once

#include "core/operator.h"
#include "core/ops/activation.h"

namespace allot::ops {

struct FullyConnectedAttrs {
  Activation activation = Activation::kNone;
  bool keep_dims = false;  // The output keeps the input's leading dimensions, instead of being a matrix.
};

// Inputs: data, read as rows of `depth` values; weights [units, depth]; an optional bias.
OpDef FullyConnected();

}  // namespace allot::ops
