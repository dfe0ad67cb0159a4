// One model's accuracy, sample by sample.
#pragma once

#include <vector>

#include "analysis/eval/answer.h"
#include "analysis/eval/dataset.h"

namespace allot::eval {

class Scoreboard {
 public:
  // `example` is an answer of the first model, and tells which metrics apply.
  Scoreboard(const Dataset& dataset, const Answer& example);

  std::vector<Metric> metrics() const;
  // Whether such an answer can be scored, and if not, why.
  Status Check(const Answer& answer, const Answer& reference) const;
  // Without labels, `reference`, the first model's answer, takes the place of `truth`.
  void Add(const Answer& answer, const Truth& truth, const Answer& reference);
  std::vector<double> Scores() const;

 private:
  enum class Task { kClasses, kBoxes, kValues };

  bool has_truth_;
  int64_t class_count_;
  Task task_;
  double samples_ = 0;
  double top_1_ = 0;
  double top_5_ = 0;
  double cosines_ = 0;
  AveragePrecision precision_;
};

}  // namespace allot::eval
