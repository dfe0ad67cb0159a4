// A simulated chip, as its TOML file describes it. docs/npu.md has the format.
#pragma once

#include <memory>
#include <string>

#include "core/support.h"
#include "delegates/npu/hardware.h"

namespace allot::npu {

struct Profile : Speeds {
  std::string name;
  std::string revision;  // Of the rules.
  SupportTable support;
};

// A built-in profile by name, in any letter case, or else a file. It may name Allot's operators, and `registry`'s.
Result<std::shared_ptr<const Profile>> LoadProfile(const std::string& name_or_path, const Registry& registry);

}  // namespace allot::npu
