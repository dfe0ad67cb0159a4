#pragma once

#include "core/operator.h"
#include "core/ops/activation.h"

namespace allot::ops {

struct SvdfAttrs {
  int rank = 1;  // Filters for each unit.
  Activation activation = Activation::kNone;
  bool asymmetric_inputs = false;  // As in FullyConnectedAttrs.
};

// A convolution over time that is factored into a filter over features and one over the last M steps.
// Inputs: data [B, D], feature weights [F, D], time weights [F, M], optional bias [F / rank], state [B, F * M].
OpDef Svdf();

// Whether it is LiteRT's integer SVDF: int8 values and feature weights, int16 state and time weights, and ReLU.
bool IsIntegerSvdf(const NodeView& node);

}  // namespace allot::ops
