#pragma once

#include <memory>

#include "core/delegate.h"
#include "core/prices.h"
#include "core/weight_cache.h"

namespace allot::simd {

// Allot's own tuned CPU kernels, for what XNNPACK does slowly or not at all. They work in the session's arena.
std::unique_ptr<Delegate> MakeDelegate(std::shared_ptr<const WeightCache> cache = nullptr);

// For its cost model, and for fitting that.
Workload WorkloadOf(const NodeView& node);

}  // namespace allot::simd
