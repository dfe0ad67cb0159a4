#pragma once

#include <memory>

#include "core/delegate.h"
#include "core/prices.h"
#include "core/weight_cache.h"

namespace allot::xnnpack {

// The CPU through XNNPACK, with one of its subgraphs for each segment.
std::unique_ptr<Delegate> MakeDelegate(std::shared_ptr<const WeightCache> cache = nullptr);

// For its cost model, and for fitting that.
Workload WorkloadOf(const NodeView& node);

}  // namespace allot::xnnpack
