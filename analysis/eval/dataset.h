// The user's samples, and what is true of each.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "allot/tools/eval.h"
#include "analysis/eval/average_precision.h"
#include "analysis/inputs/samples.h"

namespace allot::eval {

struct Truth {
  int64_t category = 0;              // For a classifier.
  std::vector<Object> objects = {};  // For a detector, in the picture's pixels.
};

struct Dataset {
  std::vector<Sample> samples;
  std::string kind = "first-model";  // As in EvalReport::truth.
  std::string description = "agreement with the first model";
  // Empty without labels. `bounds` are the picture's. Any number of threads may call it.
  std::function<Result<Truth>(const Sample&, const Box& bounds)> truth = {};
  int64_t class_count = 0;  // Of class folders. A model with one more is taken to start with a background class.
  std::vector<std::string> warnings = {};
};

// `class_count` is the first model's if it is a classifier, and 0 otherwise.
Result<Dataset> OpenDataset(const EvalOptions& options, const Model& model, bool is_detector, int64_t class_count);

// Each gives `dataset` its truth, if it is labelled in that way.
Status ReadClassFolders(const EvalOptions& options, int64_t class_count, Dataset& dataset);
Status ReadCoco(const EvalOptions& options, Dataset& dataset);
void ReadYolo(Dataset& dataset);

// Finds a class by any of its names: "tench", "Tinca_tinca" and "n01440764" all find "n01440764 tench, Tinca tinca".
class ClassFinder {
 public:
  explicit ClassFinder(const Labels& labels);
  // The error says whether no class or several have that name.
  Result<int64_t> Find(const std::string& name) const;

 private:
  std::multimap<std::string, int64_t> whole_;
  std::multimap<std::string, int64_t> parts_;
};

}  // namespace allot::eval
