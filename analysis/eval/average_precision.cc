#include "analysis/eval/average_precision.h"

#include <algorithm>

namespace allot::eval {
namespace {

constexpr int kMostDetections = 100;  // Of one category in one picture.
constexpr int kRecalls = 101;

// The unclaimed object that it overlaps most, or failing that a crowd. -1 for none.
int BestMatch(const Detection& found, std::span<const Object> truth, std::span<const uint16_t> claimed, int threshold) {
  for (const bool crowds : {false, true}) {
    double most = 0.5 + threshold * ((0.95 - 0.5) / (AveragePrecision::kThresholds - 1));
    int best = -1;
    for (int i = 0; i < std::ssize(truth); ++i) {
      if (truth[i].category != found.what.index || truth[i].is_crowd != crowds) continue;
      if (!crowds && (claimed[i] >> threshold & 1) != 0) continue;
      if (const double overlap = Overlap(found.box, truth[i]); overlap >= most) {
        most = overlap;
        best = i;
      }
    }
    if (best >= 0) return best;
  }
  return -1;
}

}  // namespace

double Overlap(const Box& found, const Object& truth) {
  const Box& box = truth.box;
  const double width = std::min(found.right, box.right) - std::max(found.left, box.left);
  const double height = std::min(found.bottom, box.bottom) - std::max(found.top, box.top);
  if (width <= 0 || height <= 0) return 0;
  const double area = found.width() * found.height();
  return width * height / (truth.is_crowd ? area : area + box.width() * box.height() - width * height);
}

void AveragePrecision::Add(std::span<const Detection> found, std::span<const Object> truth) {
  for (const Object& object : truth) categories_[object.category].objects += !object.is_crowd;
  std::vector<uint16_t> claimed(truth.size());
  std::map<int64_t, int> counts;
  for (const Detection& detection : found) {
    if (++counts[detection.what.index] > kMostDetections) continue;
    std::vector<Outcome>& outcomes = categories_[detection.what.index].outcomes;
    Outcome outcome = {detection.what.score, static_cast<uint32_t>(outcomes.size())};
    for (int threshold = 0; threshold < kThresholds; ++threshold) {
      const int match = BestMatch(detection, truth, claimed, threshold);
      if (match < 0) continue;
      const auto bit = static_cast<uint16_t>(1U << threshold);
      claimed[match] |= bit;
      (truth[match].is_crowd ? outcome.ignored : outcome.hits) |= bit;
    }
    outcomes.push_back(outcome);
  }
}

// The mean, over evenly spaced recalls, of the best precision at that recall or beyond.
double AveragePrecision::Area(std::span<const Outcome> ranked, int64_t objects, int threshold) {
  std::array<double, kRecalls> precisions = {};
  double hits = 0;
  double counted = 0;
  int reached = 0;
  for (const Outcome& outcome : ranked) {
    if ((outcome.ignored >> threshold & 1) != 0) continue;
    hits += outcome.hits >> threshold & 1;
    ++counted;
    while (reached + 1 < kRecalls && (reached + 1) * 0.01 <= hits / static_cast<double>(objects)) ++reached;
    precisions[reached] = std::max(precisions[reached], hits / counted);
  }
  double sum = 0;
  double best = 0;
  for (int i = kRecalls - 1; i >= 0; --i) sum += best = std::max(best, precisions[i]);
  return sum / kRecalls;
}

std::array<double, AveragePrecision::kThresholds> AveragePrecision::Means() const {
  std::array<double, kThresholds> means = {};
  int count = 0;
  for (const auto& [index, category] : categories_) {
    if (category.objects == 0) continue;
    std::vector<Outcome> ranked = category.outcomes;
    std::ranges::sort(ranked, {}, [](const Outcome& outcome) { return std::pair(-outcome.score, outcome.position); });
    for (int i = 0; i < kThresholds; ++i) means[i] += Area(ranked, category.objects, i);
    ++count;
  }
  for (double& mean : means) mean /= std::max(count, 1);
  return means;
}

}  // namespace allot::eval
