#include "delegates/opencl/disk_cache.h"

#include <farmhash.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace allot::opencl {
namespace {

// Files of another version have other names, so that two versions of Allot can share a folder.
constexpr int kFormatVersion = 1;

std::string Fingerprint(std::string_view text) {
  const auto [low, high] = util::Fingerprint128(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", high, low);
}

// A file's first line. With the name in it, one that was renamed or copied over another is damaged too.
std::string HeaderOf(const std::filesystem::path& path, std::string_view value) {
  return fmt::format("allot-opencl {} {} {}", kFormatVersion, path.filename().string(), Fingerprint(value));
}

}  // namespace

std::filesystem::path DiskCache::PathOf(std::string_view kind, std::string_view key) const {
  return folder_ / fmt::format("{}.{}", Fingerprint(fmt::format("{}\n{}\n{}", kFormatVersion, device_, key)), kind);
}

std::optional<std::string> DiskCache::Load(std::string_view kind, std::string_view key) const {
  if (!keeps()) return {};
  const std::filesystem::path path = PathOf(kind, key);
  std::ifstream file(path, std::ios::binary);
  std::string header;
  if (!std::getline(file, header)) return {};
  std::ostringstream rest;
  rest << file.rdbuf();
  std::string value = std::move(rest).str();
  if (header != HeaderOf(path, value)) return {};
  return value;
}

bool DiskCache::Store(std::string_view kind, std::string_view key, std::string_view value) const {
  if (!keeps()) return false;
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  const std::filesystem::path path = PathOf(kind, key);
  std::string temporary = path.string() + ".XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return false;

  const std::string contents = fmt::format("{}\n{}", HeaderOf(path, value), value);
  const bool written = write(descriptor, contents.data(), contents.size()) == std::ssize(contents);
  if (close(descriptor) == 0 && written && rename(temporary.c_str(), path.c_str()) == 0) return true;
  unlink(temporary.c_str());
  return false;
}

}  // namespace allot::opencl
