// An open device, and the programs that were built for it.
#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "delegates/opencl/device.h"
#include "delegates/opencl/disk_cache.h"
#include "delegates/opencl/loans.h"

namespace allot::opencl {

// The sessions of a process share one for each device, and may use it from several threads.
class Context {
 public:
  static Result<std::shared_ptr<Context>> Open(const DeviceChoice& choice);
  static Result<std::vector<DeviceInfo>> Devices();
  Context(const Driver& driver, DeviceInfo device, Handle<cl_context> context);

  const Driver& driver() const { return driver_; }
  const DeviceInfo& device() const { return device_; }
  cl_context handle() const { return context_.get(); }
  Loans& loans() { return loans_; }
  // After a failure in mid-run it may be broken for good, so later sessions open a new one.
  void Retire() { retired_ = true; }

  Result<Handle<cl_mem>> Allocate(size_t bytes) const;
  // A copy that kernels can only read.
  Result<Handle<cl_mem>> Upload(std::span<const std::byte> bytes) const;
  // The host's own memory, which a device that shares it uses in place.
  Result<Handle<cl_mem>> Wrap(std::span<std::byte> bytes, bool writable) const;
  Result<Handle<cl_mem>> PartOf(cl_mem buffer, size_t offset, size_t bytes) const;

  // At the first use of `source`, takes its program from `cache`, or else builds it and leaves it there.
  Result<Handle<cl_kernel>> CreateKernel(const std::string& source, const char* name, const DiskCache& cache);
  Result<size_t> MaxGroupSize(cl_kernel kernel) const;

 private:
  Result<Handle<cl_mem>> CreateBuffer(cl_mem_flags flags, size_t bytes, const void* contents) const;
  Result<Handle<cl_program>> FromSource(const std::string& source) const;
  Result<Handle<cl_program>> FromBinary(const std::string& binary) const;
  Result<Handle<cl_program>> Build(Handle<cl_program> program) const;
  Result<Handle<cl_program>> LoadOrBuild(const std::string& source, const DiskCache& cache) const;
  // Empty if the driver gives none.
  std::string BinaryOf(cl_program program) const;

  Driver driver_;
  DeviceInfo device_;
  Handle<cl_context> context_;
  std::atomic<bool> retired_ = false;
  Loans loans_;
  std::mutex programs_mutex_;
  std::map<std::string, Handle<cl_program>> programs_;  // By source.
};

}  // namespace allot::opencl
