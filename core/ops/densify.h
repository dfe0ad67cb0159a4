#pragma once

#include "core/operator.h"

namespace allot::ops {

// To the graph a sparse constant is a dense one with an encoding, so this changes nothing.
OpDef Densify();

}  // namespace allot::ops
