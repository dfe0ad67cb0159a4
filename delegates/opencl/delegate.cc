#include "delegates/opencl/delegate.h"

#include "core/error.h"
#include "delegates/opencl/context.h"
#include "delegates/opencl/operators.h"
#include "delegates/opencl/rules.h"
#include "delegates/opencl/segment.h"
#include "delegates/opencl/timing.h"

namespace allot::opencl {
namespace {

class OpenClDelegate final : public Delegate {
 public:
  explicit OpenClDelegate(Settings settings)
      : settings_(std::move(settings)), support_(MakeSupportTable(settings_.allows_halves)) {
    support_.common_rules.push_back(FitsBuffer(&device_.max_buffer_bytes));
  }

  const SupportTable& support() const override { return support_; }
  Timing timing(int /*threads*/) const override { return TimingOf(device_); }

  Result<std::string> Open() override {
    if (!context_) {
      ALLOT_ASSIGN(context_, Context::Open({settings_.any_device, settings_.device}));
      device_ = context_->device();
    }
    return device_.name;
  }

  Result<Kernel> Compile(const Graph& segment, const ParallelFor& /*threads*/) const override {
    ALLOT_REQUIRE(context_, kDevice, "no OpenCL device is open");
    return CompileSegment(context_, segment, settings_);
  }

 private:
  Settings settings_;
  SupportTable support_;
  DeviceInfo device_;  // It reports nothing until one is open.
  std::shared_ptr<Context> context_;
};

}  // namespace

std::unique_ptr<Delegate> MakeDelegate(Settings settings) {
  return std::make_unique<OpenClDelegate>(std::move(settings));
}

Result<std::vector<OpenClDevice>> ListDevices() {
  ALLOT_ASSIGN(const std::vector<DeviceInfo> devices, Context::Devices());
  return std::vector<OpenClDevice>(devices.begin(), devices.end());
}

}  // namespace allot::opencl
