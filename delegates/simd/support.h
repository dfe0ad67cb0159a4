#pragma once

#include "core/support.h"

namespace allot::simd {

SupportTable MakeSupport();

}  // namespace allot::simd
