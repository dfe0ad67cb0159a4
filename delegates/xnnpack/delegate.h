#pragma once

#include <memory>

#include "core/delegate.h"

namespace allot::xnnpack {

// The CPU through XNNPACK, with one of its subgraphs for each segment.
std::unique_ptr<Delegate> MakeDelegate();

}  // namespace allot::xnnpack
