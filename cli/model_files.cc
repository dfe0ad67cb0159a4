#include "cli/model_files.h"

#include <filesystem>

#include "cli/console.h"
#include "core/error.h"

namespace allot::cli {

bool IsSameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  return std::filesystem::equivalent(a, b, error);
}

Status ModelFiles::Add(const std::string& path, std::span<const std::byte> contents) {
  for (const std::string& input : inputs_) {
    ALLOT_REQUIRE(!IsSameFile(path, input), kInvalidInput,
                  "'{}' would overwrite an input of this command; choose another name", path);
  }
  return files_.Add(path, contents);
}

Status ModelFiles::Add(const std::string& path, const Model& model) {
  ALLOT_ASSIGN(const std::vector<std::byte> contents, EncodeModel(model));
  models_.push_back({path, model});
  return Add(path, contents);
}

Status ModelFiles::Finish(bool json) {
  ALLOT_TRY(Commit());
  return Print(json ? WrittenModelsJson(models_) : WrittenModelsText(models_));
}

}  // namespace allot::cli
