#pragma once

#include <memory>

#include "core/kernel.h"
#include "delegates/opencl/context.h"
#include "delegates/opencl/launch.h"

namespace allot::opencl {

// Gives the tensors of `graph` their place on the device, and binds `launches` to them. A run of the result writes
// the inputs, enqueues the launches, reads the outputs, and waits once.
Result<Kernel> CompileSegment(const std::shared_ptr<Context>& context, const Graph& graph, Launches launches);

}  // namespace allot::opencl
