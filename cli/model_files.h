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
  explicit ModelFiles(std::vector<std::string> inputs) : inputs_(std::move(inputs)) {}

  Status Add(const std::string& path, std::span<const std::byte> contents);
  Status Add(const std::string& path, const Model& model);
  OutputFiles& others() { return files_; }
  Status Commit() { return files_.Commit(); }
  // Commits, and prints each model's inputs and outputs.
  Status Finish(bool json);

 private:
  std::vector<std::string> inputs_;
  std::vector<WrittenModel> models_;
  OutputFiles files_;
};

// Whether both paths lead to one file that exists.
bool IsSameFile(const std::string& a, const std::string& b);

}  // namespace allot::cli
