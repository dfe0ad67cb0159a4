// How far a quantized model is from its original.
#pragma once

#include <vector>

#include "edit/quantize/recipe.h"

namespace allot::edit {

// It holds a few samples, and the original's answers to them.
class Judge {
 public:
  static constexpr size_t kMostSamples = 32;

  static Result<Judge> Create(const Model& original, const Recipe& recipe);

  size_t sample_count() const { return inputs_.size(); }
  // On at most `samples` of them. Any number of threads may call it.
  Result<std::vector<OutputError>> Measure(const std::vector<bool>& spared, size_t samples = kMostSamples) const;
  Result<double> WorstError(const std::vector<bool>& spared, size_t samples = kMostSamples) const;

 private:
  explicit Judge(const Recipe& recipe) : recipe_(recipe) {}

  const Recipe& recipe_;
  std::vector<int> probes_;
  std::vector<std::vector<LoadedInput>> inputs_;  // By sample.
  std::vector<std::vector<Array>> answers_;
};

}  // namespace allot::edit
