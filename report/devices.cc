#include <fmt/core.h>

#include "allot/log.h"
#include "allot/tools/devices_report.h"
#include "core/text.h"
#include "report/json.h"
#include "report/table.h"

namespace allot {
namespace {

std::string DeviceText(const OpenClDevice& device, size_t index) {
  const auto bytes = [](uint64_t count) { return FormatBytes(static_cast<double>(count)); };
  Table table("ll");
  table.Add({"kind", device.is_gpu ? "GPU" : "not a GPU; used only with --delegates gpu or --gpu-device"});
  table.Add({"vendor", device.vendor});
  table.Add({"driver", fmt::format("{} ({})", device.driver_version, device.version)});
  table.Add({"compute units", fmt::format("{} at {} MHz", device.compute_units, device.clock_mhz)});
  table.Add({"memory",
             fmt::format("{}{}, in buffers of up to {}", bytes(device.memory_bytes),
                         device.shares_host_memory ? " shared with the host" : "", bytes(device.max_buffer_bytes))});
  table.Add({"work groups", fmt::format("up to {} items, with {} of local memory", device.max_group_size,
                                        bytes(device.local_memory_bytes))});
  table.Add({"int8 dot products", device.has_dot_products ? "yes" : "no"});
  return fmt::format("OpenCL device {}: {}\n{}", index, Printable(device.name), table.Render());
}

Json DeviceJson(const OpenClDevice& device) {
  return {{"name", device.name},
          {"vendor", device.vendor},
          {"version", device.version},
          {"driver_version", device.driver_version},
          {"is_gpu", device.is_gpu},
          {"compute_units", device.compute_units},
          {"clock_mhz", device.clock_mhz},
          {"memory_bytes", device.memory_bytes},
          {"max_buffer_bytes", device.max_buffer_bytes},
          {"local_memory_bytes", device.local_memory_bytes},
          {"max_group_size", device.max_group_size},
          {"shares_host_memory", device.shares_host_memory},
          {"has_dot_products", device.has_dot_products}};
}

}  // namespace

std::string DevicesText(const DeviceList& devices) {
  std::string text =
      fmt::format("CPU: {}, {}\n", Printable(devices.processor), Counted(devices.processor_threads, "thread"));
  for (size_t i = 0; i < devices.opencl.size(); ++i) text += DeviceText(devices.opencl[i], i);
  if (devices.opencl.empty()) text += fmt::format("OpenCL: {}\n", Printable(devices.opencl_absence));
  return text + fmt::format("Simulated NPUs: {}\n", Join(devices.simulated_npus));
}

std::string DevicesJson(const DeviceList& devices) {
  return Dump({{"processor", devices.processor},
               {"processor_threads", devices.processor_threads},
               {"opencl", ListOf(devices.opencl, DeviceJson)},
               {"opencl_absence", OrNull(devices.opencl_absence)},
               {"simulated_npus", devices.simulated_npus}});
}

}  // namespace allot
