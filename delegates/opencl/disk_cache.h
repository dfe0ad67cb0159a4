// What is slow to make and the same the next time: compiled programs, and the tuner's choices.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace allot::opencl {

// One file for each key. Files appear whole, so processes can share a folder, and each has a checksum. A cache only
// saves time, so one that is damaged or cannot be written is no error.
class DiskCache {
 public:
  // Without a folder it keeps nothing. Keys count only for the device of that identity.
  DiskCache(std::filesystem::path folder, std::string device)
      : folder_(std::move(folder)), device_(std::move(device)) {}

  bool keeps() const { return !folder_.empty(); }
  std::optional<std::string> Load(std::string_view kind, std::string_view key) const;
  // Whether it could.
  bool Store(std::string_view kind, std::string_view key, std::string_view value) const;

 private:
  std::filesystem::path PathOf(std::string_view kind, std::string_view key) const;

  std::filesystem::path folder_;
  std::string device_;
};

}  // namespace allot::opencl
