#include "analysis/eval/dataset.h"

#include <algorithm>
#include <sstream>

#include "core/error.h"
#include "core/text.h"

namespace allot::eval {
namespace {

std::string Plain(std::string_view name) {
  std::string plain = ToLower(name);
  std::ranges::replace(plain, '_', ' ');
  plain.erase(0, plain.find_first_not_of(' '));
  return plain.erase(plain.find_last_not_of(' ') + 1);
}

bool StartsWithWordNetId(std::string_view name) {
  return name.size() > 9 && name[0] == 'n' && name.find_first_not_of("0123456789", 1) == 9;
}

}  // namespace

ClassFinder::ClassFinder(const Labels& labels) {
  constexpr int64_t kMostClasses = 1 << 20;
  for (int64_t index = 0; index < std::min(labels.size(), kMostClasses); ++index) {
    std::string name = Plain(labels.NameOf(index));
    whole_.emplace(name, index);
    if (StartsWithWordNetId(name)) name[9] = ',';
    std::istringstream parts(name);
    for (std::string part; std::getline(parts, part, ',');) parts_.emplace(Plain(part), index);
  }
}

Result<int64_t> ClassFinder::Find(const std::string& name) const {
  for (const auto* names : {&whole_, &parts_}) {
    const auto [first, end] = names->equal_range(Plain(name));
    if (first == end) continue;
    ALLOT_REQUIRE(std::prev(end)->second == first->second, kInvalidInput, "'{}' names both class {} and class {}", name,
                  first->second, std::prev(end)->second);
    return first->second;
  }
  std::vector<std::string> known;
  for (const auto& entry : parts_) known.push_back(entry.first);
  return MakeError(ErrorCode::kInvalidInput, "'{}' is not among the labels{}", name, Suggestion(Plain(name), known));
}

Result<Dataset> OpenDataset(const EvalOptions& options, const Model& model, bool is_detector, int64_t class_count) {
  Dataset dataset;
  ALLOT_ASSIGN(dataset.samples, ListSamples(options.data, model.inputs()));
  if (!options.ignore_truth && model.inputs().size() == 1) {
    if (class_count == 0 || !options.annotations.empty()) ALLOT_TRY(ReadCoco(options, dataset));
    if (class_count == 0 && !dataset.truth) ReadYolo(dataset);
    ALLOT_REQUIRE(!dataset.truth || is_detector, kInvalidInput,
                  "the data has boxes, but the model's outputs are not a detector's boxes, classes, scores and count. "
                  "Give it a tail with `allot postprocess` and `allot join`, or use --agreement");
    if (class_count > 0) ALLOT_TRY(ReadClassFolders(options, class_count, dataset));
  }
  dataset.samples = ThinOut(std::move(dataset.samples), options.max_samples);
  return dataset;
}

}  // namespace allot::eval
