// Inputs: the data, and its margins as [rank, 2]: before and after each axis.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// PAD and PADV2. A third input is the value of the margins, which are otherwise a real zero.
OpDef Pad(std::string name);

struct MirrorPadAttrs {
  bool repeats_edge = false;  // SYMMETRIC, as opposed to REFLECT.
};
OpDef MirrorPad();

}  // namespace allot::ops
