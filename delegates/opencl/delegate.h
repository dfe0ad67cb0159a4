// Runs segments on an OpenCL 1.2 device, with kernels of Allot's own.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "allot/devices.h"
#include "allot/log.h"
#include "core/delegate.h"

namespace allot::opencl {

struct Settings {
  bool any_device = false;        // Where there is no GPU, a device of another kind will do.
  std::string device = {};        // As Options::gpu_device.
  std::string cache_folder = {};  // Empty means none.
  bool allows_halves = false;
  bool tunes = false;
  // Which of its tilings a kernel gets when the cache has no choice. 0 is the best guess, and tests try the others.
  size_t variant = 0;
  Log log = {};
};

std::unique_ptr<Delegate> MakeDelegate(Settings settings);

// An error if there is none, which says why.
Result<std::vector<OpenClDevice>> ListDevices();

}  // namespace allot::opencl
