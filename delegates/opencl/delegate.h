// Runs segments on an OpenCL 1.2 device, with kernels of Allot's own.
#pragma once

#include <memory>

#include "core/delegate.h"

namespace allot::opencl {

// The delegate opens the first GPU. Where there is none, `any_device` lets it take a device of another kind.
std::unique_ptr<Delegate> MakeDelegate(bool any_device);

}  // namespace allot::opencl
