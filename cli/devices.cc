#include "allot/tools/devices_report.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "core/error.h"

namespace allot::cli {
namespace {

class Devices final : public Command {
 public:
  Help help() const override {
    return {"devices", "List what this machine can run models on, or why it has no OpenCL device",
            "  allot devices\n"
            "  allot devices --json"};
  }

  void Declare(Flags& flags) override { DeclareJson(flags, json_); }

  Status Execute(const Log& /*log*/) override {
    ALLOT_ASSIGN(const DeviceList devices, ListDevices());
    return Print(json_ ? DevicesJson(devices) : DevicesText(devices));
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeDevices() { return std::make_unique<Devices>(); }

}  // namespace allot::cli
