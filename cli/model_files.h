// What the commands that write models share.
#pragma once

#include <string>
#include <vector>

#include "allot/tools/edit.h"
#include "allot/tools/output_files.h"

namespace allot::cli {

// Output files that appear together, and never in the place of an input.
class ModelFiles {
 public:
  explicit ModelFiles(const std::vector<std::string>& inputs);

  Status Add(const std::string& path, std::span<const std::byte> contents) { return files_.Add(path, contents); }
  Status Add(const std::string& path, const Model& model);
  OutputFiles& others() { return files_; }
  Status Commit() { return files_.Commit(); }
  // Prints each model's inputs and outputs, and commits.
  Status Finish(bool json);

 private:
  std::vector<WrittenModel> models_;
  OutputFiles files_;
};

}  // namespace allot::cli
