// Rewrites operators that fall back into equivalents that do not, and checks the result. docs/fix.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "allot/model.h"
#include "allot/options.h"
#include "allot/status.h"
#include "allot/tools/diagnosis.h"
#include "allot/tools/inputs.h"

namespace allot {

struct FixOptions {
  // What the outputs are compared on: for each sample, a value for every input. None means three random ones.
  std::vector<std::vector<LoadedInput>> samples = {};
  uint64_t seed = 0;
  // How far an output may move, as a fraction of its largest magnitude. One code is always allowed.
  double tolerance = 0.02;
  std::optional<Model> reference = {};  // The float original. A rewrite that comes closer to it need not agree.
  bool split_tail = false;              // Makes a top-k or suppression tail a second model.
  std::vector<std::string> skip = {};   // The names of rewrites not to try.
};

struct FixFigures {
  size_t fallbacks = 0;  // Operators that are not on the target.
  size_t board_failures = 0;
  size_t segments = 0;  // On the target.
  size_t crossings = 0;
  double estimated_us = 0;
  size_t memory_bytes = 0;
  // The RMS difference from FixOptions::reference over its RMS, averaged over outputs and samples.
  std::optional<double> reference_error = {};
};

struct TriedRewrite {
  std::string name;
  std::string summary;
  std::vector<std::string> nodes = {};
  std::string dropped_because = {};  // Empty if it was kept.
};

struct FixReport {
  Model model;  // The original, if no rewrite was kept and no tail split off.
  std::optional<Model> tail = {};
  std::vector<TriedRewrite> rewrites = {};
  FixFigures before = {};
  FixFigures after = {};  // Of `model`, without `tail`.
  double error = 0;       // The furthest that an output moved, as a fraction of its largest magnitude.
  size_t samples = 0;
  Diagnosis remaining = {};  // Of `model`.
};

// The target is the most preferred delegate of `options`.
Result<FixReport> Fix(const Model& model, const Options& options, const FixOptions& fix = {});

// Sets Cause::rewrite where one fits a node of the cause. `diagnosis` must be of `model`.
Status MarkFixable(const Model& model, Diagnosis& diagnosis);

std::string FixText(const FixReport& report);
std::string FixJson(const FixReport& report);

}  // namespace allot
