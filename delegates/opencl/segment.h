#pragma once

#include <memory>

#include "core/kernel.h"
#include "delegates/opencl/context.h"
#include "delegates/opencl/delegate.h"

namespace allot::opencl {

// A run of the result hands the inputs over, enqueues the kernels, takes the outputs back, and waits once.
Result<Kernel> CompileSegment(const std::shared_ptr<Context>& context, const Graph& graph, const Settings& settings);

}  // namespace allot::opencl
