// Telling files by their first bytes, since extensions lie.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace allot {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

enum class FileKind { kNpy, kJpeg, kPng, kOther };

FileKind KindOf(std::span<const std::byte> file);

// Such as "; it looks like a WebP picture", for formats that users try and Allot does not read. Empty for others.
std::string ForeignFormatHint(std::span<const std::byte> file);

inline std::string_view AsChars(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// In lower case and with its dot. Empty when the path has none.
std::string ExtensionOf(std::string_view path);

}  // namespace allot
