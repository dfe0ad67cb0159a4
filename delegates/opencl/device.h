// The devices that a driver has, and what each says about itself.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "allot/devices.h"
#include "delegates/opencl/driver.h"

namespace allot::opencl {

struct DeviceInfo : OpenClDevice {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  bool has_fast_local_memory = false;  // On the chip, and not a part of global memory.
  bool has_half_arithmetic = false;
  int vector_width = 1;         // In floats.
  size_t buffer_alignment = 1;  // In bytes, of a sub-buffer's start.
  std::array<size_t, 3> max_group_extents = {};
  std::string language = "CL1.2";  // For -cl-std.

  // Differs wherever a compiled program or a tuning might not carry over.
  std::string Identity() const;
};

// An error if there is none.
Result<std::vector<DeviceInfo>> FindDevices(const Driver& driver);

struct DeviceChoice {
  bool any_device = false;  // Where there is no GPU, another kind will do.
  std::string name = {};    // As Options::gpu_device.
};

Result<DeviceInfo> ChooseDevice(const std::vector<DeviceInfo>& devices, const DeviceChoice& choice);

}  // namespace allot::opencl
