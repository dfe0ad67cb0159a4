#pragma once

#include <memory>

#include "core/delegate.h"

namespace allot::fallback {

// The portable kernels of `registry`, which take every operator that it has.
std::unique_ptr<Delegate> MakeDelegate(const Registry& registry);

}  // namespace allot::fallback
