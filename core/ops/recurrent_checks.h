// What the `infer` functions of the recurrent operators have in common.
#pragma once

#include "core/ops/checks.h"

namespace allot::ops {

// Every input and output can be handed to a float32 kernel, directly or through the float fallback.
Status CheckRealThroughout(const NodeView& node);

// The kernel may write the tensor, and it has `width` values for each batch.
Status CheckState(const Tensor& tensor, std::string_view what, int64_t batches, int64_t width);

// Whether an input is left out, or has this type and one scale at most.
bool IsAbsentOr(const NodeView& node, int position, DataType type);

}  // namespace allot::ops
