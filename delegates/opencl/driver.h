// The OpenCL library, loaded at run time so that Allot also starts where there is none.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "allot/status.h"

#define ALLOT_OPENCL_FUNCTIONS(X) \
  X(clBuildProgram)               \
  X(clCreateBuffer)               \
  X(clCreateCommandQueue)         \
  X(clCreateContext)              \
  X(clCreateKernel)               \
  X(clCreateProgramWithBinary)    \
  X(clCreateProgramWithSource)    \
  X(clCreateSubBuffer)            \
  X(clEnqueueFillBuffer)          \
  X(clEnqueueNDRangeKernel)       \
  X(clEnqueueReadBuffer)          \
  X(clEnqueueWriteBuffer)         \
  X(clFinish)                     \
  X(clFlush)                      \
  X(clGetDeviceIDs)               \
  X(clGetDeviceInfo)              \
  X(clGetKernelWorkGroupInfo)     \
  X(clGetMemObjectInfo)           \
  X(clGetPlatformIDs)             \
  X(clGetProgramBuildInfo)        \
  X(clGetProgramInfo)             \
  X(clReleaseCommandQueue)        \
  X(clReleaseContext)             \
  X(clReleaseEvent)               \
  X(clReleaseKernel)              \
  X(clReleaseMemObject)           \
  X(clReleaseProgram)             \
  X(clSetKernelArg)               \
  X(clWaitForEvents)

namespace allot::opencl {

// Where to look for a driver.
struct DriverSearch {
  std::vector<std::string> libraries;
  // Android keeps a vendor's libraries from dlopen, but lets this one load them.
  std::string vendor_loader = {};
  std::string advice = {};  // For when none loads.

  // The library that ALLOT_OPENCL_LIBRARY names, or else those of this system.
  static DriverSearch Default();
  static DriverSearch OnAndroid();
};

struct Driver {
  // From the first library that has every function. It is never unloaded, because drivers leave threads running.
  static Result<Driver> Load(const DriverSearch& search = DriverSearch::Default());

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration.
#define ALLOT_DECLARE(function) decltype(&::function) function = nullptr;
  ALLOT_OPENCL_FUNCTIONS(ALLOT_DECLARE)
#undef ALLOT_DECLARE
};

// False only where it is plain without a driver, which is slow to start, that there is no GPU: on Linux, when
// `device_folder` has no node of one, and the user has named no library.
bool MayHaveGpu(const std::string& device_folder = "/dev");

// For anything but CL_SUCCESS, a kDevice error such as "cannot create a buffer: CL_OUT_OF_RESOURCES".
Status Check(cl_int code, std::string_view action);

// Gives up one reference to an OpenCL object.
template <typename Object>
struct Release {
  cl_int(CL_API_CALL* function)(Object) = nullptr;
  void operator()(Object object) const { function(object); }
};

// Holds one reference to an OpenCL object, such as a cl_mem.
template <typename Object>
using Handle = std::unique_ptr<std::remove_pointer_t<Object>, Release<Object>>;

// Calls one of the clCreate functions, which all report through their last parameter.
template <typename Object, typename Function, typename... Arguments>
Result<Handle<Object>> Create(std::string_view action, Function create, cl_int(CL_API_CALL* release)(Object),
                              Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  Handle<Object> handle(create(arguments..., &code), {release});
  if (const Status status = Check(code, action); !status.ok()) return status.error();
  return handle;
}

// Calls one of the clGet...Info functions for a text. It is empty if the driver gives none.
template <typename Function, typename... Arguments>
std::string QueryText(Function query, Arguments... arguments) {
  size_t size = 0;
  if (query(arguments..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<char> text(size + 1);
  if (query(arguments..., size, text.data(), nullptr) != CL_SUCCESS) return {};
  return text.data();
}

}  // namespace allot::opencl
