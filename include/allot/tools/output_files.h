#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "allot/status.h"

namespace allot {

// Files that appear whole and together, or not at all. Each is written under a temporary name beside its
// destination; Commit renames them, and the destructor removes what was not committed.
class OutputFiles {
 public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  ~OutputFiles();

  // Makes it an error to add any path that leads to this file.
  void Protect(std::string input) { inputs_.push_back(std::move(input)); }

  // Creates missing folders on the way to `path`.
  Status Add(const std::string& path, std::span<const std::byte> contents);
  Status Add(const std::string& path, std::string_view text) { return Add(path, std::as_bytes(std::span(text))); }
  Status Commit();

 private:
  struct Pending {
    std::string temporary;
    std::string destination;
  };
  std::vector<std::string> inputs_;
  std::vector<Pending> pending_;
};

}  // namespace allot
