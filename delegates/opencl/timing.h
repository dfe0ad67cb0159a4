#pragma once

#include "core/prices.h"
#include "delegates/opencl/device.h"

namespace allot::opencl {

// From what the device reports. One that reports nothing is taken for a phone's GPU.
Timing TimingOf(const DeviceInfo& device);

// For its cost model, and for fitting that.
Workload WorkloadOf(const NodeView& node);

}  // namespace allot::opencl
