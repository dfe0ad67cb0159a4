// Choosing a tensor's range from how its values are spread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/quantization.h"

namespace allot::edit {

class Histogram {
 public:
  static constexpr int kBins = 2048;

  // `range` holds 0 and all values, and more than one.
  explicit Histogram(Range<float> range) : range_(range) {}

  // Zeros are left out: they are exact in any range, and after a ReLU would outweigh the rest.
  void Add(std::span<const float> values);
  void Merge(const Histogram& other);

  // Leaves out 100 - `percent` percent of the values at each end.
  Range<float> Percentile(double percent) const;
  // The range with the least Kullback-Leibler divergence between the clipped values and their `levels` codes.
  Range<float> LeastDivergent(int levels) const;

 private:
  double Divergence(int first, int end, int levels) const;
  Range<float> RangeOf(int first, int end) const;
  int BinOf(float value) const;

  Range<float> range_;
  std::vector<int64_t> counts_ = std::vector<int64_t>(kBins);
};

}  // namespace allot::edit
