// The OpenCL library, loaded at run time so that Allot also starts where there is none.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "allot/status.h"

#define ALLOT_OPENCL_FUNCTIONS(X) \
  X(clBuildProgram)               \
  X(clCreateBuffer)               \
  X(clCreateCommandQueue)         \
  X(clCreateContext)              \
  X(clCreateKernel)               \
  X(clCreateProgramWithSource)    \
  X(clEnqueueNDRangeKernel)       \
  X(clEnqueueReadBuffer)          \
  X(clEnqueueWriteBuffer)         \
  X(clFinish)                     \
  X(clGetDeviceIDs)               \
  X(clGetDeviceInfo)              \
  X(clGetKernelWorkGroupInfo)     \
  X(clGetPlatformIDs)             \
  X(clGetProgramBuildInfo)        \
  X(clReleaseCommandQueue)        \
  X(clReleaseContext)             \
  X(clReleaseKernel)              \
  X(clReleaseMemObject)           \
  X(clReleaseProgram)             \
  X(clSetKernelArg)

namespace allot::opencl {

struct Driver {
  // From the library that ALLOT_OPENCL_LIBRARY names, or else the system's. It is never unloaded, because drivers
  // leave threads running.
  static Result<Driver> Load();

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration.
#define ALLOT_DECLARE(function) decltype(&::function) function = nullptr;
  ALLOT_OPENCL_FUNCTIONS(ALLOT_DECLARE)
#undef ALLOT_DECLARE
};

// False only where it is plain without a driver, which takes 50 ms or more to start, that there is no GPU: on Linux,
// when `device_folder` has no node of one, and the user has named no library.
bool MayHaveGpu(const std::string& device_folder = "/dev");

// For anything but CL_SUCCESS, a kDevice error such as "cannot create a buffer: CL_OUT_OF_RESOURCES".
Status Check(cl_int code, std::string_view action);

// Holds one reference to an OpenCL object, such as a cl_mem.
template <typename Object>
using Handle = std::unique_ptr<std::remove_pointer_t<Object>, cl_int(CL_API_CALL*)(Object)>;

// Calls one of the clCreate functions, which all report through their last parameter.
template <typename Object, typename Function, typename... Arguments>
Result<Handle<Object>> Create(std::string_view action, Function create, cl_int(CL_API_CALL* release)(Object),
                              Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  Handle<Object> handle(create(arguments..., &code), release);
  if (const Status status = Check(code, action); !status.ok()) return status.error();
  return handle;
}

}  // namespace allot::opencl
