#include "delegates/opencl/disk_cache.h"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "core/cache_file.h"

namespace allot::opencl {
namespace {

// Files of another version have other names, so that two versions of Allot can share a folder.
constexpr std::string_view kFormat = "allot-opencl 1";

}  // namespace

std::filesystem::path DiskCache::PathOf(std::string_view kind, std::string_view key) const {
  return folder_ / fmt::format("{}.{}", Fingerprint(fmt::format("{}\n{}\n{}", kFormat, device_, key)), kind);
}

std::optional<std::string> DiskCache::Load(std::string_view kind, std::string_view key) const {
  if (!keeps()) return {};
  const std::filesystem::path path = PathOf(kind, key);
  std::ostringstream file;
  file << std::ifstream(path, std::ios::binary).rdbuf();
  std::string contents = std::move(file).str();
  const auto value = CachedValue(path, kFormat, std::as_bytes(std::span(contents)));
  if (!value) return {};
  contents.resize(value->size());
  return contents;
}

bool DiskCache::Store(std::string_view kind, std::string_view key, std::string_view value) const {
  return keeps() && WriteCacheFile(PathOf(kind, key), kFormat, std::as_bytes(std::span(value)));
}

}  // namespace allot::opencl
