#pragma once

#include "core/timing.h"
#include "delegates/npu/profile.h"

namespace allot::npu {

// The modelled time of one core. A layer takes the longer of its cycles and its memory traffic, plus a fixed cost.
Timing ModelTiming(const Hardware& hardware);

}  // namespace allot::npu
