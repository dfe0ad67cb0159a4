// The LSTM operator's basic form: one step, with all gates in one matrix.
// Inputs: data [B, D], previous output [B, U], weights [4U, D + U], bias [4U], previous cell [B, U]. Those two are
// updated if they are state. Outputs: output, cell, data joined with the previous output, the gates' sums.
#pragma once

#include "core/operator.h"

namespace allot::ops {

Result<Shapes> InferBasicLstm(const NodeView& node);

}  // namespace allot::ops
