#include "delegates/opencl/context.h"

#include <optional>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace allot::opencl {
namespace {

constexpr std::string_view kProgramKind = "program";

// Without -w, some drivers print their warnings to the application's standard error.
std::string BuildOptions(const DeviceInfo& device) { return fmt::format("-cl-std={} -w", device.language); }

// Not every driver can start on two threads at once.
std::mutex& StartingMutex() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace

Result<std::vector<DeviceInfo>> Context::Devices() {
  const std::scoped_lock lock(StartingMutex());
  ALLOT_ASSIGN(const Driver driver, Driver::Load());
  return FindDevices(driver);
}

Result<std::shared_ptr<Context>> Context::Open(const DeviceChoice& choice) {
  // The library's only state outside its objects. It owns nothing: a context closes with its last session.
  static std::map<std::pair<cl_device_id, std::string>, std::weak_ptr<Context>> open_contexts;

  ALLOT_REQUIRE(choice.any_device || !choice.name.empty() || MayHaveGpu(), kDevice,
                "/dev has no node of a GPU, so OpenCL runs only when asked for by name");
  const std::scoped_lock lock(StartingMutex());
  ALLOT_ASSIGN(const Driver driver, Driver::Load());
  ALLOT_ASSIGN(const std::vector<DeviceInfo> devices, FindDevices(driver));
  ALLOT_ASSIGN(DeviceInfo device, ChooseDevice(devices, choice));
  std::weak_ptr<Context>& shared = open_contexts[{device.id, device.Identity()}];
  if (std::shared_ptr<Context> context = shared.lock(); context && !context->retired_) return context;

  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(device.platform), 0};
  ALLOT_ASSIGN(auto handle, Create("open the OpenCL device", driver.clCreateContext, driver.clReleaseContext,
                                   properties, 1, &device.id, nullptr, nullptr));
  auto context = std::make_shared<Context>(driver, std::move(device), std::move(handle));
  shared = context;
  return context;
}

Context::Context(const Driver& driver, DeviceInfo device, Handle<cl_context> context)
    : driver_(driver), device_(std::move(device)), context_(std::move(context)) {}

Result<Handle<cl_mem>> Context::Allocate(size_t bytes) const { return CreateBuffer(CL_MEM_READ_WRITE, bytes, nullptr); }

Result<Handle<cl_mem>> Context::Upload(std::span<const std::byte> bytes) const {
  return CreateBuffer(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
}

Result<Handle<cl_mem>> Context::Wrap(std::span<std::byte> bytes, bool writable) const {
  return CreateBuffer((writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY) | CL_MEM_USE_HOST_PTR, bytes.size(),
                      bytes.data());
}

Result<Handle<cl_mem>> Context::PartOf(cl_mem buffer, size_t offset, size_t bytes) const {
  const cl_buffer_region region = {offset, bytes};
  return Create("divide device memory", driver_.clCreateSubBuffer, driver_.clReleaseMemObject, buffer,
                CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

Result<Handle<cl_mem>> Context::CreateBuffer(cl_mem_flags flags, size_t bytes, const void* contents) const {
  ALLOT_REQUIRE(bytes <= device_.max_buffer_bytes, kDevice, "a buffer of {} is above the device's limit of {}",
                FormatBytes(static_cast<double>(bytes)), FormatBytes(static_cast<double>(device_.max_buffer_bytes)));
  return Create("allocate device memory", driver_.clCreateBuffer, driver_.clReleaseMemObject, context_.get(), flags,
                bytes, const_cast<void*>(contents));
}

Result<Handle<cl_kernel>> Context::CreateKernel(const std::string& source, const char* name, const DiskCache& cache) {
  const std::scoped_lock lock(programs_mutex_);
  auto program = programs_.find(source);
  if (program == programs_.end()) {
    ALLOT_ASSIGN(auto built, LoadOrBuild(source, cache));
    program = programs_.emplace(source, std::move(built)).first;
  }
  return Create(fmt::format("create the kernel '{}'", name), driver_.clCreateKernel, driver_.clReleaseKernel,
                program->second.get(), name);
}

Result<size_t> Context::MaxGroupSize(cl_kernel kernel) const {
  size_t size = 0;
  ALLOT_TRY(Check(
      driver_.clGetKernelWorkGroupInfo(kernel, device_.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, nullptr),
      "query a kernel"));
  return size;
}

Result<Handle<cl_program>> Context::LoadOrBuild(const std::string& source, const DiskCache& cache) const {
  const std::string key = BuildOptions(device_) + source;
  if (const std::optional<std::string> binary = cache.Load(kProgramKind, key)) {
    // A driver may have changed without saying so in its version.
    if (Result<Handle<cl_program>> program = FromBinary(*binary); program.ok()) return program;
  }
  ALLOT_ASSIGN(auto program, FromSource(source));
  if (const std::string binary = cache.keeps() ? BinaryOf(program.get()) : ""; !binary.empty()) {
    cache.Store(kProgramKind, key, binary);
  }
  return program;
}

Result<Handle<cl_program>> Context::FromSource(const std::string& source) const {
  const char* text = source.c_str();
  ALLOT_ASSIGN(auto program, Create("create a program", driver_.clCreateProgramWithSource, driver_.clReleaseProgram,
                                    context_.get(), 1, &text, nullptr));
  return Build(std::move(program));
}

Result<Handle<cl_program>> Context::FromBinary(const std::string& binary) const {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  ALLOT_ASSIGN(auto program, Create("load a program", driver_.clCreateProgramWithBinary, driver_.clReleaseProgram,
                                    context_.get(), 1, &device_.id, &size, &bytes, nullptr));
  return Build(std::move(program));
}

Result<Handle<cl_program>> Context::Build(Handle<cl_program> program) const {
  const Status status =
      Check(driver_.clBuildProgram(program.get(), 1, &device_.id, BuildOptions(device_).c_str(), nullptr, nullptr),
            "build a program");
  if (status.ok()) return program;
  const std::string log = QueryText(driver_.clGetProgramBuildInfo, program.get(), device_.id, CL_PROGRAM_BUILD_LOG);
  return MakeError(ErrorCode::kDevice, "{}{}{}", status.error().message, log.empty() ? "" : ": ", log);
}

std::string Context::BinaryOf(cl_program program) const {
  size_t size = 0;
  if (driver_.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS) return {};
  std::string binary(size, '\0');
  char* bytes = binary.data();
  if (driver_.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr) !=
      CL_SUCCESS)
    return {};
  return binary;
}

}  // namespace allot::opencl
