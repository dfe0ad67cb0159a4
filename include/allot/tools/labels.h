#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "allot/status.h"

namespace allot {

// The names of a model's classes.
class Labels {
 public:
  // The file has one name a row, counted from 0, or rows of `index name` or `index: name`, in UTF-8 or UTF-16.
  static Result<Labels> Load(const std::string& path);
  static Result<Labels> Parse(std::span<const std::byte> file);

  // In UTF-8. A class that has no name is called "class 7".
  std::string NameOf(int64_t index) const;
  // One more than the highest index that has a name.
  int64_t size() const { return names_.empty() ? 0 : names_.rbegin()->first + 1; }

 private:
  std::map<int64_t, std::string> names_;
};

}  // namespace allot
