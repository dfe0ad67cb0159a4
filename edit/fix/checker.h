// Runs rewritten models, and compares their outputs with the original's and the reference's.
#pragma once

#include "allot/tools/fix.h"

namespace allot::edit {

struct Agreement {
  double error = 0;  // As in FixReport.
  bool within_tolerance = true;
  std::optional<double> reference_error;
};

class Checker {
 public:
  static Result<Checker> Create(const Model& original, const FixOptions& fix, int threads);

  size_t sample_count() const { return samples_.size(); }
  std::optional<double> original_reference_error() const { return ReferenceError(original_); }
  Result<Agreement> Check(const Model& model) const;

 private:
  using Outputs = std::vector<Array>;  // Of one sample after another.

  Result<Outputs> Run(const Model& model) const;
  std::optional<double> ReferenceError(const Outputs& outputs) const;

  std::vector<std::vector<LoadedInput>> samples_;
  double tolerance_ = 0;
  int threads_ = 0;
  int runs_ = 1;  // Of each sample.
  Outputs original_;
  Outputs reference_;
};

}  // namespace allot::edit
