#include "delegates/opencl/context.h"

#include <vector>

#include "core/error.h"
#include "core/text.h"

namespace allot::opencl {
namespace {

// Calls one of the clGet...Info functions for a text. It is empty if the driver gives none.
template <typename Function, typename... Arguments>
std::string QueryText(Function query, Arguments... arguments) {
  size_t size = 0;
  if (query(arguments..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<char> text(size + 1);
  if (query(arguments..., size, text.data(), nullptr) != CL_SUCCESS) return {};
  return text.data();
}

// Calls one of the clGet...IDs functions. They report an empty list as an error, so none is passed on.
template <typename Id, typename Function, typename... Arguments>
std::vector<Id> QueryIds(Function query, Arguments... arguments) {
  cl_uint count = 0;
  if (query(arguments..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Id> ids(count);
  if (query(arguments..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

Result<DeviceInfo> Describe(const Driver& driver, cl_platform_id platform, cl_device_id id) {
  const auto query = [&](cl_device_info property, auto& value) {
    return Check(driver.clGetDeviceInfo(id, property, sizeof value, &value, nullptr), "query an OpenCL device");
  };
  DeviceInfo device{platform, id, QueryText(driver.clGetDeviceInfo, id, CL_DEVICE_NAME)};
  cl_device_type type = 0;
  ALLOT_TRY(query(CL_DEVICE_TYPE, type));
  ALLOT_TRY(query(CL_DEVICE_MAX_MEM_ALLOC_SIZE, device.max_buffer_bytes));
  ALLOT_TRY(query(CL_DEVICE_MAX_COMPUTE_UNITS, device.compute_units));
  ALLOT_TRY(query(CL_DEVICE_MAX_CLOCK_FREQUENCY, device.clock_mhz));
  device.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  return device;
}

Result<DeviceInfo> ChooseDevice(const Driver& driver, bool any_device) {
  std::vector<DeviceInfo> others;
  for (cl_platform_id platform : QueryIds<cl_platform_id>(driver.clGetPlatformIDs)) {
    for (cl_device_id id : QueryIds<cl_device_id>(driver.clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      ALLOT_ASSIGN(DeviceInfo device, Describe(driver, platform, id));
      if (device.is_gpu) return device;
      others.push_back(std::move(device));
    }
  }
  ALLOT_REQUIRE(!others.empty(), kDevice, "the OpenCL driver has no device");
  ALLOT_REQUIRE(any_device, kDevice, "the OpenCL device '{}' is not a GPU, so it runs only when asked for by name",
                others.front().name);
  return others.front();
}

}  // namespace

Result<std::shared_ptr<Context>> Context::Open(bool any_device) {
  ALLOT_REQUIRE(any_device || MayHaveGpu(), kDevice,
                "/dev has no node of a GPU, so OpenCL runs only when asked for by name");
  ALLOT_ASSIGN(const Driver driver, Driver::Load());
  ALLOT_ASSIGN(DeviceInfo device, ChooseDevice(driver, any_device));
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(device.platform), 0};
  ALLOT_ASSIGN(auto context, Create("open the OpenCL device", driver.clCreateContext, driver.clReleaseContext,
                                    properties, 1, &device.id, nullptr, nullptr));
  return std::make_shared<Context>(driver, std::move(device), std::move(context));
}

Context::Context(const Driver& driver, DeviceInfo device, Handle<cl_context> context)
    : driver_(driver), device_(std::move(device)), context_(std::move(context)) {}

Result<Handle<cl_command_queue>> Context::CreateQueue() const {
  return Create("create a command queue", driver_.clCreateCommandQueue, driver_.clReleaseCommandQueue, context_.get(),
                device_.id, 0);
}

Result<Handle<cl_mem>> Context::Allocate(size_t bytes) const { return CreateBuffer(CL_MEM_READ_WRITE, bytes, nullptr); }

Result<Handle<cl_mem>> Context::Upload(std::span<const std::byte> bytes) const {
  return CreateBuffer(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
}

Result<Handle<cl_mem>> Context::CreateBuffer(cl_mem_flags flags, size_t bytes, const void* contents) const {
  ALLOT_REQUIRE(bytes <= device_.max_buffer_bytes, kDevice, "a buffer of {} is above the device's limit of {}",
                FormatBytes(static_cast<double>(bytes)), FormatBytes(static_cast<double>(device_.max_buffer_bytes)));
  return Create("allocate device memory", driver_.clCreateBuffer, driver_.clReleaseMemObject, context_.get(), flags,
                bytes, const_cast<void*>(contents));
}

Result<Handle<cl_kernel>> Context::CreateKernel(const Program& program, const char* name) {
  const std::scoped_lock lock(programs_mutex_);
  if (!programs_.contains(program)) {
    ALLOT_ASSIGN(auto built, Build(program));
    programs_.emplace(program, std::move(built));
  }
  return Create(fmt::format("create the kernel '{}'", name), driver_.clCreateKernel, driver_.clReleaseKernel,
                programs_.at(program).get(), name);
}

Result<size_t> Context::MaxGroupSize(cl_kernel kernel) const {
  size_t size = 0;
  ALLOT_TRY(Check(
      driver_.clGetKernelWorkGroupInfo(kernel, device_.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, nullptr),
      "query a kernel"));
  return size;
}

Result<Handle<cl_program>> Context::Build(const Program& program) const {
  const std::string source = program.Source();
  const char* text = source.c_str();
  ALLOT_ASSIGN(auto handle, Create("create a program", driver_.clCreateProgramWithSource, driver_.clReleaseProgram,
                                   context_.get(), 1, &text, nullptr));
  // Without -w, some drivers print their warnings to the application's standard error.
  const Status status =
      Check(driver_.clBuildProgram(handle.get(), 1, &device_.id, "-cl-std=CL1.2 -w", nullptr, nullptr),
            fmt::format("build {} for {}", program.file.name, Name(program.element)));
  ALLOT_REQUIRE(status.ok(), kDevice, "{}: {}", status.error().message,
                QueryText(driver_.clGetProgramBuildInfo, handle.get(), device_.id, CL_PROGRAM_BUILD_LOG));
  return handle;
}

}  // namespace allot::opencl
