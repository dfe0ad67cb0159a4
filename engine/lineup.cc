#include "engine/lineup.h"

#include <algorithm>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "delegates/fallback/delegate.h"
#include "delegates/npu/delegate.h"
#include "delegates/opencl/delegate.h"
#include "delegates/xnnpack/delegate.h"

namespace allot {
namespace {

constexpr std::string_view kDefaultChip = "rk3588";

// Resolves aliases, and drops repeats and the portable kernels, which are always there.
Result<std::vector<std::string>> CanonicalNames(const std::vector<std::string>& typed) {
  const std::vector<std::string> known = DelegateNames();
  std::vector<std::string> names;
  for (const std::string& entry : typed) {
    std::string name = ToLower(entry);
    if (name == "gpu") name = "opencl";
    if (name == "cpu") name = "xnnpack";
    if (name == "none" || name == "fallback" || std::ranges::count(names, name) != 0) continue;
    ALLOT_REQUIRE(std::ranges::count(known, name) != 0, kInvalidArgument,
                  "there is no delegate '{}'; there are {}, the aliases gpu and cpu, and none{}", entry, Join(known),
                  Suggestion(name, known));
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

std::vector<std::string> DelegateNames() { return {"npu", "opencl", "xnnpack"}; }

void Lineup::Add(std::unique_ptr<Delegate> delegate, bool requested) {
  candidates.push_back({&delegate->support(), delegate->timing(), requested});
  delegates.push_back(std::move(delegate));
}

void Lineup::Open(const Log& log) {
  for (size_t i = 0; i < delegates.size(); ++i) {
    const std::string& name = delegates[i]->support().delegate;
    if (const Result<std::string> device = delegates[i]->Open(); device.ok()) {
      LogInfo(log, "Delegate {}: {}", name, *device);
    } else {
      candidates[i].absence = {name, std::string(rule_id::kAbsent), device.error().message,
                               fmt::format("install the device's driver, or leave {} out of --delegates", name)};
    }
  }
}

size_t Lineup::IndexOf(std::string_view name) const {
  return std::ranges::find(candidates, name,
                           [](const Candidate& c) -> std::string_view { return c.support->delegate; }) -
         candidates.begin();
}

Result<Lineup> ChooseLineup(const Options& options, const Registry& registry) {
  ALLOT_ASSIGN(std::vector<std::string> names, CanonicalNames(options.delegates));
  const bool typed = !options.delegates.empty();
  if (!typed) names = {options.npu.empty() ? "opencl" : "npu", "xnnpack"};

  std::shared_ptr<const npu::Profile> profile;
  if (!options.npu.empty() || std::ranges::count(names, "npu") != 0) {
    ALLOT_ASSIGN(profile, npu::LoadProfile(options.npu.empty() ? std::string(kDefaultChip) : options.npu, registry));
  }

  Lineup lineup;
  for (const std::string& name : names) {
    if (name == "npu") lineup.Add(npu::MakeDelegate(profile), true);
    if (name == "opencl") lineup.Add(opencl::MakeDelegate(/*any_device=*/typed), typed);
    if (name == "xnnpack") lineup.Add(xnnpack::MakeDelegate(), typed);
  }
  lineup.Add(fallback::MakeDelegate(registry), false);

  if (profile) {
    lineup.chip = profile->name;
    lineup.chip_revision = profile->revision;
    for (Candidate& candidate : lineup.candidates) {
      if (candidate.support->device == Device::kGpu) candidate.timing = RooflineTiming(profile->gpu);
      if (candidate.support->device == Device::kCpu) candidate.timing = RooflineTiming(profile->cpu);
    }
    lineup.candidates.back().timing = RooflineTiming(profile->fallback);
  }
  return lineup;
}

}  // namespace allot
