// Recognizes a file that was given by mistake, so that the error can say what it is.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace allot {

struct Magic {
  size_t offset;
  std::string_view bytes;
  std::string_view description;
};

// The description of the first that the file has.
inline std::optional<std::string_view> MatchMagic(std::span<const std::byte> file, std::span<const Magic> known) {
  const std::string_view chars(reinterpret_cast<const char*>(file.data()), file.size());
  for (const auto& [offset, bytes, description] : known) {
    if (chars.size() > offset && chars.substr(offset).starts_with(bytes)) return description;
  }
  return {};
}

}  // namespace allot
