#include "edit/quantize/histogram.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace allot::edit {

int Histogram::BinOf(float value) const {
  const float position = (value - range_.min) / (range_.max - range_.min) * kBins;
  return position > 0 ? static_cast<int>(std::min(position, kBins - 1.0F)) : 0;
}

Range<float> Histogram::RangeOf(int first, int end) const {
  const auto edge = [&](int bin) { return std::lerp(range_.min, range_.max, static_cast<float>(bin) / kBins); };
  return {std::min(edge(first), 0.0F), std::max(edge(end), 0.0F)};
}

void Histogram::Add(std::span<const float> values) {
  for (const float value : values) counts_[BinOf(value)] += value != 0;
}

void Histogram::Merge(const Histogram& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
}

Range<float> Histogram::Percentile(double percent) const {
  const auto total = static_cast<double>(std::reduce(counts_.begin(), counts_.end()));
  const auto allowed = static_cast<int64_t>(total * (100 - percent) / 100);
  int first = 0;
  int end = kBins;
  for (int64_t dropped = counts_[first]; dropped <= allowed && first + 1 < end;) dropped += counts_[++first];
  for (int64_t dropped = counts_[end - 1]; dropped <= allowed && first + 1 < end;) dropped += counts_[--end - 1];
  return RangeOf(first, end);
}

// As in TensorRT: what is clipped joins the outermost bins, and each code spreads its count over its occupied bins.
double Histogram::Divergence(int first, int end, int levels) const {
  std::vector<double> clipped(counts_.begin() + first, counts_.begin() + end);
  const double inside = std::reduce(clipped.begin(), clipped.end());
  clipped.front() += static_cast<double>(std::reduce(counts_.begin(), counts_.begin() + first));
  clipped.back() += static_cast<double>(std::reduce(counts_.begin() + end, counts_.end()));
  const double total = std::reduce(clipped.begin(), clipped.end());
  if (inside == 0) return INFINITY;

  double divergence = 0;
  for (int level = 0; level < levels; ++level) {
    const int from = level * (end - first) / levels;
    const int to = (level + 1) * (end - first) / levels;
    const auto count = static_cast<double>(std::reduce(&counts_[first] + from, &counts_[first] + to));
    const auto occupied = std::count_if(clipped.begin() + from, clipped.begin() + to, [](double n) { return n > 0; });
    for (int bin = from; bin < to; ++bin) {
      if (clipped[bin] == 0) continue;
      const double coded = std::max(count, 1e-3) / static_cast<double>(occupied) / inside;
      divergence += clipped[bin] / total * std::log(clipped[bin] / total / coded);
    }
  }
  return divergence;
}

Range<float> Histogram::LeastDivergent(int levels) const {
  // Flat backgrounds make spikes, which only a code for each bin renders well. They must not cut into the bulk.
  const Range<float> bulk = Percentile(99.9);
  const int zero = BinOf(0);
  Range<float> best = range_;
  double least = INFINITY;
  for (int reach = kBins; reach > 0; reach -= 8) {
    const int first = std::clamp(zero - reach, 0, BinOf(bulk.min));
    const int end = std::clamp(zero + reach, BinOf(bulk.max) + 1, kBins);
    if (end - first < levels) break;
    if (const double divergence = Divergence(first, end, levels); divergence < least) {
      least = divergence;
      best = RangeOf(first, end);
    }
  }
  return best;
}

}  // namespace allot::edit
