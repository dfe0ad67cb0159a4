// Files of what is slow to make and the same the next time. They appear whole, so processes can share a folder, and
// each ends with its format, its name and a checksum. A cache only saves time, so one that cannot be written is no
// error.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace allot {

// 32 hexadecimal digits. It tells damage, and is not cryptographic.
std::string Fingerprint(std::span<const std::byte> bytes);
inline std::string Fingerprint(std::string_view text) { return Fingerprint(std::as_bytes(std::span(text))); }

// `format` is a name and a version, such as "allot-weights 1". Returns whether it could.
bool WriteCacheFile(const std::string& path, std::string_view format, std::span<const std::byte> value);

// The value at the start of `contents`, if that is what was written to `path`. At least kReadableTail bytes follow it.
std::optional<std::span<const std::byte>> CachedValue(const std::string& path, std::string_view format,
                                                      std::span<const std::byte> contents);

}  // namespace allot
