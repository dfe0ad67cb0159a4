#include "tests/support/temporary_folder.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace allot::test {

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "allot-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::PathOf(std::string_view name) const { return std::filesystem::path(path_) / name; }

std::string TemporaryFolder::Write(std::string_view name, std::string_view contents) const {
  std::string file = PathOf(name);
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

std::string ReadWholeFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

}  // namespace allot::test
