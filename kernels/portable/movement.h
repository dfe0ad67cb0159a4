#pragma once

#include "core/kernel.h"

namespace allot::kernels {

// The kernel of any operator that has an OpDef::movement.
Result<Kernel> PrepareMovement(const NodeView& node);

}  // namespace allot::kernels
