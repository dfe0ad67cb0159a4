#pragma once

#include <string>
#include <string_view>

namespace allot::test {

// A new folder that is removed, with its contents, at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }
  std::string PathOf(std::string_view name) const;
  // Returns the new file's path.
  std::string Write(std::string_view name, std::string_view contents) const;

 private:
  std::string path_;
};

std::string ReadWholeFile(const std::string& path);

}  // namespace allot::test
