#include "analysis/eval/scoreboard.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace allot::eval {

Scoreboard::Scoreboard(const Dataset& dataset, const Answer& example)
    : has_truth_(dataset.truth != nullptr),
      class_count_(dataset.class_count),
      task_(example.detections        ? Task::kBoxes
            : example.class_count > 0 ? Task::kClasses
                                      : Task::kValues) {}

std::vector<Metric> Scoreboard::metrics() const {
  if (task_ == Task::kBoxes) return {{"map", "mAP 0.5:0.95"}, {"map_50", "mAP 0.5"}};
  if (task_ == Task::kValues) return {{"cosine", "cosine"}};
  if (has_truth_) return {{"top_1", "top-1"}, {"top_5", "top-5"}};
  return {{"same_top_1", "same top-1"}, {"cosine", "cosine"}};
}

Status Scoreboard::Check(const Answer& answer, const Answer& reference) const {
  if (task_ == Task::kBoxes) {
    ALLOT_REQUIRE(answer.detections, kInvalidInput, "its outputs are not boxes, classes, scores and a count");
  } else if (has_truth_) {
    const int64_t classes = class_count_ > 0 ? class_count_ : reference.class_count;
    ALLOT_REQUIRE(answer.class_count == classes || (class_count_ > 0 && answer.class_count == classes + 1),
                  kInvalidInput, "it has {} classes, and the labels or the first model {}", answer.class_count,
                  classes);
  } else {
    ALLOT_REQUIRE(Cosine(answer, reference), kInvalidInput, "its outputs have other shapes than the first model's");
  }
  return {};
}

void Scoreboard::Add(const Answer& answer, const Truth& truth, const Answer& reference) {
  ++samples_;
  if (task_ == Task::kBoxes) {
    std::vector<Object> objects = truth.objects;
    for (const Detection& found :
         has_truth_ || !reference.detections ? std::span<const Detection>() : *reference.detections) {
      if (found.what.score >= kConfidentScore) objects.push_back({found.what.index, found.box});
    }
    precision_.Add(answer.detections.value_or(std::vector<Detection>()), objects);
    return;
  }
  if (!has_truth_) cosines_ += Cosine(answer, reference).value_or(0);
  if (answer.top.empty() || (!has_truth_ && reference.top.empty())) return;
  const int64_t background = class_count_ > 0 && answer.class_count == class_count_ + 1;
  const int64_t wanted = has_truth_ ? truth.category + background : reference.top[0].index;
  top_1_ += answer.top[0].index == wanted;
  top_5_ += std::ranges::count(answer.top, wanted, &ClassScore::index) != 0;
}

std::vector<double> Scoreboard::Scores() const {
  if (task_ == Task::kValues) return {cosines_ / samples_};
  if (task_ == Task::kClasses) return {top_1_ / samples_, (has_truth_ ? top_5_ : cosines_) / samples_};
  const auto means = precision_.Means();
  return {std::accumulate(means.begin(), means.end(), 0.0) / AveragePrecision::kThresholds, means[0]};
}

}  // namespace allot::eval
