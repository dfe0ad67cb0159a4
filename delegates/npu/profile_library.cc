#include <fstream>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "delegates/npu/profile.h"

namespace allot::npu {
namespace {

constexpr size_t kMaxProfileBytes = 1 << 20;

constexpr std::pair<std::string_view, std::string_view> kBuiltIn[] = {
    {
        "rk3588",
#include "delegates/npu/profiles/rk3588.toml.inc"
    },
};

Result<std::string> FindText(const std::string& name_or_path) {
  std::vector<std::string> names;
  for (const auto& [name, text] : kBuiltIn) {
    if (name == ToLower(name_or_path)) return std::string(text);
    names.emplace_back(name);
  }
  std::ifstream file(name_or_path, std::ios::binary);
  const bool meant_as_path = name_or_path.find_first_of("./") != std::string::npos;
  ALLOT_REQUIRE(file || meant_as_path, kInvalidArgument,
                "there is no NPU profile '{}'; give a TOML file or one of: {}{}", name_or_path, Join(names),
                Suggestion(name_or_path, names));
  ALLOT_REQUIRE(file, kIo, "cannot read the NPU profile '{}': no such file, or no permission", name_or_path);
  std::string text(kMaxProfileBytes, '\0');
  file.read(text.data(), kMaxProfileBytes);
  ALLOT_REQUIRE(file.eof(), kIo, "cannot read the NPU profile '{}': it is a folder, or larger than {}", name_or_path,
                FormatBytes(kMaxProfileBytes));
  text.resize(file.gcount());
  return text;
}

}  // namespace

Result<std::shared_ptr<const Profile>> LoadProfile(const std::string& name_or_path, const Registry& registry) {
  ALLOT_ASSIGN(const std::string text, FindText(name_or_path));
  ALLOT_ASSIGN(Profile profile, ParseProfile(text, name_or_path, registry));
  return std::make_shared<const Profile>(std::move(profile));
}

}  // namespace allot::npu
