#include "tests/delegates/opencl/fake_driver.h"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <string_view>
#include <tuple>

#include "delegates/opencl/driver.h"

namespace allot::test {
namespace {

constexpr const char* kVariable = "ALLOT_OPENCL_LIBRARY";

constexpr std::string_view kImitations = R"(
#define cl_arm_integer_dot_product_int8 1
#define arm_dot(a, b) (a.s0 * b.s0 + a.s1 * b.s1 + a.s2 * b.s2 + a.s3 * b.s3)
#define half4 float4
#define half8 float8
#undef convert_half4
#undef convert_half8
#define convert_half4(x) (x)
#define convert_half8(x) (x)
)";

DriverScript* script = nullptr;
bool is_enabled = false;

const std::optional<std::string>& ChosenLibrary() {
  static const char* const kName = std::getenv(kVariable);
  static const std::optional<std::string> kCopy = kName ? std::optional<std::string>(kName) : std::nullopt;
  return kCopy;
}

void* RealFunction(const char* name) {
  static void* const kLibrary = dlopen(ChosenLibrary().value_or("libOpenCL.so.1").c_str(), RTLD_NOW);
  return kLibrary ? dlsym(kLibrary, name) : nullptr;
}
#define REAL(function) reinterpret_cast<decltype(&::function)>(RealFunction(#function))

bool FailsNow(const std::string& function) {
  const int call = ++script->calls[function];
  if (function == script->failing_function && (call == script->failing_call || script->fails_every_call)) return true;
  const bool is_lost = script->loses_device && script->calls[script->failing_function] >= script->failing_call;
  return is_lost && (function.starts_with("clEnqueue") || function.starts_with("clCreate") || function == "clFinish");
}

// Counts the calls of one function, and makes them fail. `Id` tells functions of one type apart.
template <typename Function, auto Id>
struct Gate;
template <typename Result, typename... Arguments, auto Id>
struct Gate<Result (*)(Arguments...), Id> {
  static inline std::string name;
  static inline Result (*next)(Arguments...);

  static Result Call(Arguments... arguments) {
    if (!script || !FailsNow(name)) return next(arguments...);
    if constexpr (std::is_pointer_v<Result>) {
      *std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)) = CL_OUT_OF_RESOURCES;
      return nullptr;
    } else {
      if (name == "clFinish") next(arguments...);  // A device that has failed no longer writes to the host.
      return CL_OUT_OF_RESOURCES;
    }
  }
};

cl_int Answer(const void* answer, size_t bytes, void* value, size_t* size) {
  if (value) std::memcpy(value, answer, bytes);
  if (size) *size = bytes;
  return CL_SUCCESS;
}

cl_int GetDeviceInfo(cl_device_id device, cl_device_info property, size_t room, void* value, size_t* size) {
  const auto say = [&](auto answer) { return Answer(&answer, sizeof answer, value, size); };
  const auto spell = [&](const std::string& text) { return Answer(text.c_str(), text.size() + 1, value, size); };
  if (const std::optional<bool> gpu = script->is_gpu) {
    if (property == CL_DEVICE_TYPE)
      return say(static_cast<cl_device_type>(*gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU));
    if (property == CL_DEVICE_LOCAL_MEM_TYPE) return say(static_cast<cl_uint>(*gpu ? CL_LOCAL : CL_GLOBAL));
    if (property == CL_DEVICE_MAX_COMPUTE_UNITS) return say(cl_uint{1});
  }
  if (property == CL_DEVICE_HOST_UNIFIED_MEMORY && script->shares_host_memory)
    return say(cl_bool{*script->shares_host_memory});
  if (property == CL_DEVICE_MAX_MEM_ALLOC_SIZE && script->max_buffer_bytes) return say(*script->max_buffer_bytes);
  if (property == CL_DEVICE_MAX_WORK_GROUP_SIZE && script->max_group_size) return say(*script->max_group_size);
  if (property == CL_DRIVER_VERSION && script->driver_version) return spell(*script->driver_version);
  if (property == CL_DEVICE_EXTENSIONS && script->imitates_extensions)
    return spell("cl_arm_integer_dot_product_int8 cl_khr_fp16");
  return REAL(clGetDeviceInfo)(device, property, room, value, size);
}

size_t GroupLimit() { return script->max_kernel_group_size.value_or(script->max_group_size.value_or(SIZE_MAX)); }

cl_int GetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info property, size_t room,
                              void* value, size_t* size) {
  if (const size_t limit = GroupLimit(); limit != SIZE_MAX) return Answer(&limit, sizeof limit, value, size);
  return REAL(clGetKernelWorkGroupInfo)(kernel, device, property, room, value, size);
}

cl_int EnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
                            const size_t* items, const size_t* group, cl_uint waits, const cl_event* wait_list,
                            cl_event* event) {
  size_t group_size = 1;
  for (cl_uint axis = 0; axis < axes; ++axis) group_size *= group[axis];
  if (group_size > GroupLimit()) return CL_INVALID_WORK_GROUP_SIZE;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, items, group, waits, wait_list, event);
}

cl_mem CreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* code) {
  if (bytes > script->max_buffer_bytes.value_or(bytes)) {
    *code = CL_INVALID_BUFFER_SIZE;
    return nullptr;
  }
  script->allocated_bytes += bytes;
  script->wrapped_buffers += (flags & CL_MEM_USE_HOST_PTR) != 0 ? 1 : 0;
  return REAL(clCreateBuffer)(context, flags, bytes, host, code);
}

cl_program CreateProgramWithSource(cl_context context, cl_uint /*count*/, const char** texts, const size_t* /*sizes*/,
                                   cl_int* code) {
  script->sources += texts[0];
  const std::string source = std::string(script->imitates_extensions ? kImitations : "") + texts[0];
  const char* text = source.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, code);
}

void* NextFunction(const char* name) {
  const std::map<std::string_view, void*> liars = {
      {"clCreateBuffer", reinterpret_cast<void*>(CreateBuffer)},
      {"clCreateProgramWithSource", reinterpret_cast<void*>(CreateProgramWithSource)},
      {"clEnqueueNDRangeKernel", reinterpret_cast<void*>(EnqueueNDRangeKernel)},
      {"clGetDeviceInfo", reinterpret_cast<void*>(GetDeviceInfo)},
      {"clGetKernelWorkGroupInfo", reinterpret_cast<void*>(GetKernelWorkGroupInfo)}};
  return liars.contains(name) ? liars.at(name) : RealFunction(name);
}

template <typename Function, auto Id>
void* Guard(const char* name) {
  Gate<Function, Id>::name = name;
  Gate<Function, Id>::next = reinterpret_cast<Function>(NextFunction(name));
  return reinterpret_cast<void*>(Gate<Function, Id>::Call);
}

}  // namespace

FakeDriver::FakeDriver(DriverScript lines) : script_(std::move(lines)) {
  ChosenLibrary();
  script = &script_;
  setenv(kVariable, path(), /*replace=*/1);
}

FakeDriver::~FakeDriver() {
  script = nullptr;
  if (ChosenLibrary()) {
    setenv(kVariable, ChosenLibrary()->c_str(), /*replace=*/1);
  } else {
    unsetenv(kVariable);
  }
}

const char* FakeDriver::path() { return ALLOT_FAKE_DRIVER; }

// NOLINTBEGIN(readability-identifier-naming): Android's names.
extern "C" void enableOpenCL() { is_enabled = true; }

extern "C" void* loadOpenCLPointer(const char* name) {
  if (!is_enabled) return nullptr;
#define ALLOT_GUARD(function) \
  if (std::string_view(name) == #function) return Guard<decltype(&::function), &opencl::Driver::function>(name);
  ALLOT_OPENCL_FUNCTIONS(ALLOT_GUARD)
#undef ALLOT_GUARD
  return nullptr;
}

// As libvndksupport.so, it finds one library that dlopen does not: itself.
extern "C" void* android_load_sphal_library(const char* name, int flags) {
  return std::string_view(name) == "libOpenCL-pixel.so" ? dlopen(FakeDriver::path(), flags) : nullptr;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace allot::test
