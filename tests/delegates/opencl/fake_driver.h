// An OpenCL library that passes calls on to the real one, but fails and lies as a test tells it to. It hands out its
// functions as the library of a Pixel phone does.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace allot::test {

struct DriverScript {
  // The call of that function with that number fails, counted from 1. If it loses the device, so do all that run work.
  std::string failing_function = {};
  int failing_call = 1;
  bool loses_device = false;
  bool fails_every_call = false;

  // What the device reports in place of the truth.
  std::optional<bool> is_gpu = {};  // Either has one compute unit, and a GPU has fast local memory.
  std::optional<bool> shares_host_memory = {};
  std::optional<uint64_t> max_buffer_bytes = {};
  std::optional<size_t> max_group_size = {};
  std::optional<size_t> max_kernel_group_size = {};
  std::optional<std::string> driver_version = {};
  // Lists the extensions for dot products and for fp16, and defines what kernels use of them in int and float.
  bool imitates_extensions = false;

  // What has happened.
  std::map<std::string, int> calls = {};
  std::string sources = {};
  uint64_t allocated_bytes = 0;
  int wrapped_buffers = 0;
};

// While it lives, Allot loads the fake library in place of the real one.
class FakeDriver {
 public:
  explicit FakeDriver(DriverScript lines = {});
  FakeDriver(const FakeDriver&) = delete;
  FakeDriver& operator=(const FakeDriver&) = delete;
  ~FakeDriver();

  static const char* path();
  DriverScript* operator->() { return &script_; }

 private:
  DriverScript script_;
};

}  // namespace allot::test
