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

template <typename Function>
Function* FindSymbol(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

Result<void*> OpenLibrary(const std::string& name, const std::string& vendor_loader) {
  constexpr int kFlags = RTLD_NOW | RTLD_LOCAL;
  if (void* library = dlopen(name.c_str(), kFlags)) return library;
  const Error failure = {ErrorCode::kDevice, dlerror()};
  void* loader = vendor_loader.empty() ? nullptr : dlopen(vendor_loader.c_str(), kFlags);
  auto* load = loader ? FindSymbol<void*(const char*, int)>(loader, "android_load_sphal_library") : nullptr;
  if (void* library = load ? load(name.c_str(), kFlags) : nullptr) return library;
  return failure;
}

Result<Driver> FindFunctions(void* library, std::string_view name) {
  // The libraries of Pixel phones and of cars must be switched on, and hand out their functions themselves.
  if (auto* enable = FindSymbol<void()>(library, "enableOpenCL")) enable();
  auto* hand_out = FindSymbol<void*(const char*)>(library, "loadOpenCLPointer");
  const auto find = [&](const char* function) { return hand_out ? hand_out(function) : dlsym(library, function); };

  Driver driver;
#define ALLOT_FIND(function)                                                      \
  driver.function = reinterpret_cast<decltype(driver.function)>(find(#function)); \
  ALLOT_REQUIRE(driver.function, kDevice, "{} is no OpenCL 1.2 driver: it lacks {}", name, #function);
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
    ALLOT_NAME(CL_INVALID_BINARY);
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
    ALLOT_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    ALLOT_NAME(CL_OUT_OF_HOST_MEMORY);
    ALLOT_NAME(CL_OUT_OF_RESOURCES);
    default:
      return fmt::format("OpenCL error {}", code);
  }
#undef ALLOT_NAME
}

}  // namespace

DriverSearch DriverSearch::Default() {
  if (const char* chosen = ChosenLibrary()) return {{chosen}};
#if defined(__ANDROID__)
  return OnAndroid();
#elif defined(__APPLE__)
  return {{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}};
#else
  return {{"libOpenCL.so.1", "libOpenCL.so"}};
#endif
}

DriverSearch DriverSearch::OnAndroid() {
  DriverSearch search = {
      .libraries = {"libOpenCL.so", "libOpenCL-pixel.so", "libOpenCL-car.so", "libGLES_mali.so", "libmali.so",
                    "libPVROCL.so"},
      .vendor_loader = "libvndksupport.so",
      .advice =
          "from target SDK 31 on, an app's manifest must list libOpenCL.so, libOpenCL-pixel.so, libOpenCL-car.so and "
          "libvndksupport.so, each as <uses-native-library android:name=\"...\" android:required=\"false\"/>"};
  for (const char* partition : {"/vendor", "/system/vendor", "/system"}) {
    for (const char* library : {"libOpenCL.so", "egl/libGLES_mali.so", "libPVROCL.so"}) {
      search.libraries.push_back(fmt::format("{}/{}/{}", partition, sizeof(void*) == 8 ? "lib64" : "lib", library));
    }
  }
  return search;
}

Result<Driver> Driver::Load(const DriverSearch& search) {
  std::vector<std::string> failures;
  for (const std::string& name : search.libraries) {
    const Result<void*> library = OpenLibrary(name, search.vendor_loader);
    Result<Driver> driver = library.ok() ? FindFunctions(*library, name) : library.error();
    if (driver.ok()) return driver;
    failures.push_back(driver.error().message);
  }
  if (!search.advice.empty()) failures.push_back(search.advice);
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
