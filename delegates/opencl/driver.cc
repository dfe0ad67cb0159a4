#include "delegates/opencl/driver.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/text.h"

namespace allot::opencl {
namespace {

const char* ChosenLibrary() {
  const char* name = std::getenv("ALLOT_OPENCL_LIBRARY");
  return name && *name != '\0' ? name : nullptr;
}

std::vector<const char*> LibraryNames() {
  if (const char* chosen = ChosenLibrary()) return {chosen};
  return {"libOpenCL.so.1", "libOpenCL.so"};
}

Result<Driver> FindFunctions(void* library, std::string_view name) {
  Driver driver;
#define ALLOT_FIND(function)                                                                \
  driver.function = reinterpret_cast<decltype(driver.function)>(dlsym(library, #function)); \
  ALLOT_REQUIRE(driver.function, kDevice, "{} is no OpenCL driver: it lacks {}", name, #function);
  ALLOT_OPENCL_FUNCTIONS(ALLOT_FIND)
#undef ALLOT_FIND
  return driver;
}

// The codes that the functions of Driver can return.
std::string ErrorName(cl_int code) {
#define ALLOT_NAME(error) \
  case error:             \
    return #error
  switch (code) {
    ALLOT_NAME(CL_BUILD_PROGRAM_FAILURE);
    ALLOT_NAME(CL_COMPILER_NOT_AVAILABLE);
    ALLOT_NAME(CL_DEVICE_NOT_AVAILABLE);
    ALLOT_NAME(CL_DEVICE_NOT_FOUND);
    ALLOT_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    ALLOT_NAME(CL_INVALID_ARG_INDEX);
    ALLOT_NAME(CL_INVALID_ARG_SIZE);
    ALLOT_NAME(CL_INVALID_ARG_VALUE);
    ALLOT_NAME(CL_INVALID_BUFFER_SIZE);
    ALLOT_NAME(CL_INVALID_BUILD_OPTIONS);
    ALLOT_NAME(CL_INVALID_COMMAND_QUEUE);
    ALLOT_NAME(CL_INVALID_CONTEXT);
    ALLOT_NAME(CL_INVALID_DEVICE);
    ALLOT_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    ALLOT_NAME(CL_INVALID_HOST_PTR);
    ALLOT_NAME(CL_INVALID_KERNEL);
    ALLOT_NAME(CL_INVALID_KERNEL_ARGS);
    ALLOT_NAME(CL_INVALID_KERNEL_NAME);
    ALLOT_NAME(CL_INVALID_MEM_OBJECT);
    ALLOT_NAME(CL_INVALID_OPERATION);
    ALLOT_NAME(CL_INVALID_PLATFORM);
    ALLOT_NAME(CL_INVALID_PROGRAM);
    ALLOT_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
    ALLOT_NAME(CL_INVALID_VALUE);
    ALLOT_NAME(CL_INVALID_WORK_GROUP_SIZE);
    ALLOT_NAME(CL_INVALID_WORK_ITEM_SIZE);
    ALLOT_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    ALLOT_NAME(CL_OUT_OF_HOST_MEMORY);
    ALLOT_NAME(CL_OUT_OF_RESOURCES);
    default:
      return fmt::format("OpenCL error {}", code);
  }
#undef ALLOT_NAME
}

}  // namespace

Result<Driver> Driver::Load() {
  std::vector<std::string> failures;
  for (const char* name : LibraryNames()) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) return FindFunctions(library, name);
    failures.emplace_back(dlerror());
  }
  return MakeError(ErrorCode::kDevice, "no OpenCL driver: {}", Join(failures, "; "));
}

bool MayHaveGpu([[maybe_unused]] const std::string& device_folder) {
#if defined(__linux__) && !defined(__ANDROID__)
  // The kernel's own drivers, then those of WSL, AMD, NVIDIA, Arm, Qualcomm, Imagination and Vivante.
  constexpr std::string_view kNodes[] = {"dri",    "dxg",  "kfd",  "nvidia", "nvgpu",
                                         "nvhost", "mali", "kgsl", "pvr",    "galcore"};
  if (ChosenLibrary()) return true;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(device_folder, error)) {
    const std::string name = entry.path().filename();
    if (std::ranges::any_of(kNodes, [&](std::string_view node) { return name.starts_with(node); })) return true;
  }
  // NVIDIA's library makes its nodes at its first use.
  return error || std::filesystem::exists("/proc/driver/nvidia", error);
#else
  return true;
#endif
}

Status Check(cl_int code, std::string_view action) {
  ALLOT_REQUIRE(code == CL_SUCCESS, kDevice, "cannot {}: {}", action, ErrorName(code));
  return {};
}

}  // namespace allot::opencl
