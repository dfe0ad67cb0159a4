// A simulated chip, as its TOML file describes it. docs/npu.md has the format.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/support.h"
#include "core/timing.h"

namespace allot::npu {

// What the multiply-add array takes in one cycle.
struct Lanes {
  double input = 1;  // Channels of a convolution.
  double output = 1;
  double depthwise = 1;
};

// One core.
struct Hardware {
  double clock_mhz = 1;
  Lanes lanes_8_bit;
  Lanes lanes_16_bit;
  double pixel_multiple = 1;   // Output pixels are processed in groups of this many.
  double least_cycles = 1;     // For one pixel and one group of output channels.
  double mac_utilization = 1;  // The share of its peak that the array sustains.
  double memory_gbps = 1;
  double layer_us = 0;
  double segment_us = 0;
  double crossing_gbps = 1;  // To and from the NPU's own layout.
};

struct Profile {
  std::string name;
  std::string revision;  // Of the rules.
  SupportTable support;
  Hardware hardware;
  // The rest of the chip.
  Throughput gpu;
  Throughput cpu;
  Throughput fallback;  // Its CPU running plain kernels.
};

// A built-in profile by name, in any letter case, or else a file. Operator names are checked against `registry`.
Result<std::shared_ptr<const Profile>> LoadProfile(const std::string& name_or_path, const Registry& registry);

// `origin` names the text in errors, which also give the line.
Result<Profile> ParseProfile(std::string_view text, const std::string& origin, const Registry& registry);

}  // namespace allot::npu
