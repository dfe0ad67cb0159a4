#include "delegates/opencl/device.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace allot::opencl {
namespace {

// Calls one of the clGet...IDs functions. They report an empty list as an error, so none is passed on.
template <typename Id, typename Function, typename... Arguments>
std::vector<Id> QueryIds(Function query, Arguments... arguments) {
  cl_uint count = 0;
  if (query(arguments..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Id> ids(count);
  if (query(arguments..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

// Asks a device for its properties, and remembers the first failure.
class Inquiry {
 public:
  Inquiry(const Driver& driver, cl_device_id id) : driver_(driver), id_(id) {}

  template <typename T>
  T Get(cl_device_info property) {
    T value{};
    if (status_.ok())
      status_ = Check(driver_.clGetDeviceInfo(id_, property, sizeof value, &value, nullptr), "query an OpenCL device");
    return value;
  }
  int Count(cl_device_info property) { return static_cast<int>(Get<cl_uint>(property)); }
  std::string Text(cl_device_info property) const { return QueryText(driver_.clGetDeviceInfo, id_, property); }

  const Status& status() const { return status_; }

 private:
  const Driver& driver_;
  cl_device_id id_;
  Status status_;
};

Result<DeviceInfo> Describe(const Driver& driver, cl_platform_id platform, cl_device_id id) {
  Inquiry ask(driver, id);
  const std::string extensions = ask.Text(CL_DEVICE_EXTENSIONS) + " ";
  const auto has = [&](const std::string& extension) { return extensions.find(extension + " ") != std::string::npos; };
  const OpenClDevice described = {
      .name = ask.Text(CL_DEVICE_NAME),
      .vendor = ask.Text(CL_DEVICE_VENDOR),
      .version = ask.Text(CL_DEVICE_VERSION),
      .driver_version = ask.Text(CL_DRIVER_VERSION),
      .is_gpu = (ask.Get<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
      .compute_units = ask.Count(CL_DEVICE_MAX_COMPUTE_UNITS),
      .clock_mhz = ask.Count(CL_DEVICE_MAX_CLOCK_FREQUENCY),
      .memory_bytes = ask.Get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_buffer_bytes = ask.Get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory_bytes = ask.Get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE),
      .max_group_size = ask.Get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .shares_host_memory = ask.Get<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE,
      .has_dot_products = has("cl_khr_integer_dot_product") || has("cl_arm_integer_dot_product_int8")};
  DeviceInfo device{described, platform, id};
  device.has_fast_local_memory = ask.Get<cl_device_local_mem_type>(CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
  device.has_half_arithmetic = has("cl_khr_fp16");
  device.vector_width = ask.Count(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  device.buffer_alignment = std::max(ask.Count(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1);
  const auto extents = ask.Get<std::array<size_t, 16>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);  // Three at least.
  std::copy_n(extents.begin(), device.max_group_extents.size(), device.max_group_extents.begin());
  // Compilers have Khronos' dot products only from OpenCL C 3.0 on.
  if (has("cl_khr_integer_dot_product") && device.version.starts_with("OpenCL 3.")) device.language = "CL3.0";
  ALLOT_TRY(ask.status());
  return device;
}

Result<DeviceInfo> FindByName(const std::vector<DeviceInfo>& devices, const std::string& wanted) {
  // "0" is an index, and never a part of "RTX 4090". Longer numbers are parts of names.
  const bool is_index = wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos;
  std::vector<std::string> listed;
  for (const DeviceInfo& device : devices) {
    const bool matches = is_index ? wanted == std::to_string(listed.size())
                                  : ToLower(device.name).find(ToLower(wanted)) != std::string::npos;
    if (matches) return device;
    listed.push_back(fmt::format("{} '{}'", listed.size(), device.name));
  }
  return MakeError(ErrorCode::kDevice, "no OpenCL device matches '{}'; this machine has {}", wanted,
                   Enumerate(listed, "and"));
}

}  // namespace

std::string DeviceInfo::Identity() const {
  return fmt::format("{}\n{}\n{}\n{}", vendor, name, version, driver_version);
}

Result<std::vector<DeviceInfo>> FindDevices(const Driver& driver) {
  std::vector<DeviceInfo> devices;
  Error absence = {ErrorCode::kDevice, "the OpenCL driver has no device"};
  for (cl_platform_id platform : QueryIds<cl_platform_id>(driver.clGetPlatformIDs)) {
    for (cl_device_id id : QueryIds<cl_device_id>(driver.clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      // One broken driver must not hide the devices of the others.
      if (Result<DeviceInfo> device = Describe(driver, platform, id); device.ok()) {
        devices.push_back(*std::move(device));
      } else {
        absence = device.error();
      }
    }
  }
  if (devices.empty()) return absence;
  return devices;
}

Result<DeviceInfo> ChooseDevice(const std::vector<DeviceInfo>& devices, const DeviceChoice& choice) {
  if (!choice.name.empty()) return FindByName(devices, choice.name);
  if (const auto gpu = std::ranges::find(devices, true, &DeviceInfo::is_gpu); gpu != devices.end()) return *gpu;
  ALLOT_REQUIRE(choice.any_device, kDevice,
                "the OpenCL device '{}' is not a GPU, so it runs only when asked for by name", devices.front().name);
  return devices.front();
}

}  // namespace allot::opencl
