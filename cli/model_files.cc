#include "cli/model_files.h"

#include "cli/console.h"
#include "core/error.h"

namespace allot::cli {

ModelFiles::ModelFiles(const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) files_.Protect(input);
}

Status ModelFiles::Add(const std::string& path, const Model& model) {
  ALLOT_ASSIGN(const std::vector<std::byte> contents, EncodeModel(model));
  models_.push_back({path, model});
  return Add(path, contents);
}

Status ModelFiles::Finish(bool json) {
  ALLOT_TRY(Print(json ? WrittenModelsJson(models_) : WrittenModelsText(models_)));
  return Commit();
}

}  // namespace allot::cli
