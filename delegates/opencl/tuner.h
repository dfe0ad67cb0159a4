// Which of a step's tilings is the fastest on a device.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "delegates/opencl/command.h"
#include "delegates/opencl/step.h"

namespace allot::opencl {

// Steps with one key do the same work.
std::string TuningKey(const Step& step);

std::optional<size_t> RecallVariant(const DiskCache& cache, const std::string& key);
// Whether it could.
bool RememberVariant(const DiskCache& cache, const std::string& key, size_t variant);

// Times the commands that `build` makes of each variant. One that cannot be built or run is passed over.
std::optional<size_t> FastestVariant(size_t count, const std::function<Result<Commands>(size_t)>& build, Queue& queue);

}  // namespace allot::opencl
