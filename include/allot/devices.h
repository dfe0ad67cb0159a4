// What this machine has to run models on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "allot/status.h"

namespace allot {

struct OpenClDevice {
  std::string name;
  std::string vendor;
  std::string version;  // Of OpenCL, as the device words it.
  std::string driver_version;
  bool is_gpu = false;  // Any other runs only when Options asks for the delegate or the device by name.
  int compute_units = 0;
  int clock_mhz = 0;
  uint64_t memory_bytes = 0;
  uint64_t max_buffer_bytes = 0;
  uint64_t local_memory_bytes = 0;
  uint64_t max_group_size = 0;
  bool shares_host_memory = false;
  bool has_dot_products = false;  // Of four 8-bit integers.
};

struct DeviceList {
  std::string processor;
  int processor_threads = 0;         // Those that this process may use.
  std::vector<OpenClDevice> opencl;  // Options::gpu_device counts them from 0.
  std::string opencl_absence;        // Why there are none.
  std::vector<std::string> simulated_npus;
};

// Loads the OpenCL driver, if there is one.
Result<DeviceList> ListDevices();

}  // namespace allot
