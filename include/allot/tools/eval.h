// The accuracy of models on the user's data, beside their size and time. docs/eval.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "allot/model.h"
#include "allot/options.h"
#include "allot/status.h"
#include "allot/tools/inputs.h"
#include "allot/tools/labels.h"

namespace allot {

struct EvalModel {
  std::string name;
  Model model;
  size_t bytes = 0;  // Of its file.
};

struct EvalOptions {
  std::string data;                   // A folder or a list of files.
  std::string annotations = {};       // A COCO file. Empty means the one in the folder, if there is one.
  std::optional<Labels> labels = {};  // The models' classes, which class folders and COCO categories are named after.
  bool ignore_truth = false;          // Measures agreement even if the data is labelled.
  size_t max_samples = SIZE_MAX;
  PictureOptions picture = {};
  std::optional<double> max_drop = {};  // In percentage points of the first metric, from the first model.
  std::function<void(std::string_view activity, double done)> progress = {};  // Called by one thread at a time.
};

struct Metric {
  std::string key;  // For JSON and CSV.
  std::string title;
};

struct EvalRow {
  std::string name;
  size_t bytes = 0;
  std::string preprocessing = {};  // Of the first sample.
  double cpu_us = 0;               // Measured here: the median.
  int threads = 1;
  std::optional<double> npu_us = {};  // Simulated: the whole run, with what falls back. None if it cannot run.
  size_t fallbacks = 0;               // The operators that are not on the NPU.
  std::vector<double> scores = {};    // One for each metric, as a fraction.
  double drop = 0;                    // As in EvalOptions::max_drop.
};

// A sample on which the models differ.
struct Disagreement {
  std::string sample;
  double distance = 0;                    // The furthest that a model is from the first, from 0 to 1.
  std::string truth = {};                 // In words, as are the answers.
  std::vector<std::string> answers = {};  // One for each model.
  std::vector<std::byte> thumbnail = {};  // A JPEG, if the sample is a picture.
};

struct EvalReport {
  std::string truth;        // "class-folders", "yolo", "coco", or "first-model" for agreement.
  std::string description;  // Where the truth came from, and how its classes were matched.
  size_t samples = 0;
  std::string chip = {};
  std::vector<Metric> metrics = {};
  std::vector<EvalRow> rows = {};
  std::vector<Disagreement> disagreements = {};  // The largest, first.
  std::vector<std::string> unreadable = {};      // Each sample that was left out, with the cause.
  std::vector<std::string> warnings = {};
  std::optional<double> max_drop = {};
};

// Accuracy is measured on the CPU, unless `options` lists delegates. The NPU is that of `options`, or else an rk3588.
Result<EvalReport> Evaluate(std::span<const EvalModel> models, const EvalOptions& eval, const Options& options = {});

// An error that names each model that drops by more than EvalOptions::max_drop.
Status CheckDrop(const EvalReport& report);

std::string EvalText(const EvalReport& report);
std::string EvalJson(const EvalReport& report);
std::string EvalCsv(const EvalReport& report);
std::string EvalHtml(const EvalReport& report, const std::string& title);

}  // namespace allot
