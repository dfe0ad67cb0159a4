#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/findings/recognizers.h"
#include "analysis/inputs/reals.h"

namespace allot {
namespace {

struct DetectorOutputs {
  RealReader boxes;    // [1, M, 4]: top, left, bottom and right, as fractions of the input.
  RealReader classes;  // [1, M]
  RealReader scores;   // [1, M]
  RealReader count;    // [1]: how many of the M rows are in use.
};

bool IsIndex(double value) { return value >= 0 && value <= INT32_MAX && value == std::floor(value); }

bool StartsWithIndices(const RealReader& values, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    if (!IsIndex(values[i])) return false;
  }
  return true;
}

std::optional<DetectorOutputs> TellApart(std::span<const TensorView> outputs) {
  if (outputs.size() != 4) return std::nullopt;
  if (!std::ranges::all_of(outputs, [](TensorView output) { return IsReal(output.info().type); })) return std::nullopt;
  const auto boxes = std::ranges::find_if(outputs, [](TensorView output) {
    const Shape& shape = output.info().shape;
    return shape.size() == 3 && shape[0] == 1 && shape[2] == 4;
  });
  const auto count = std::ranges::find_if(
      outputs, [](TensorView output) { return output.info().rank() <= 1 && output.info().element_count() == 1; });
  if (boxes == outputs.end() || count == outputs.end()) return std::nullopt;

  std::vector<RealReader> lists;
  for (const TensorView output : outputs) {
    if (output.info().shape == Shape{1, boxes->info().shape[1]}) lists.emplace_back(output);
  }
  if (lists.size() != 2) return std::nullopt;
  // TensorFlow 1 exports boxes, classes, scores, count, and TensorFlow 2 scores, boxes, count, classes.
  if (boxes != outputs.begin()) std::swap(lists[0], lists[1]);
  return DetectorOutputs{RealReader(*boxes), lists[0], lists[1], RealReader(*count)};
}

// Returns nothing for a box that lies outside the picture, is empty or is not a number.
std::optional<Box> BoxInPicture(const RealReader& boxes, int64_t row, const Viewport& viewport) {
  const auto& [frame, picture] = viewport;
  const auto x = [&](int column) {
    return std::clamp(frame.XAt(boxes[4 * row + column]), picture.left, picture.right);
  };
  const auto y = [&](int column) {
    return std::clamp(frame.YAt(boxes[4 * row + column]), picture.top, picture.bottom);
  };
  const Box box{.left = x(1), .top = y(0), .right = x(3), .bottom = y(2)};
  return box.width() > 0 && box.height() > 0 ? std::optional(box) : std::nullopt;
}

}  // namespace

std::optional<std::vector<Detection>> RecognizeDetections(std::span<const TensorView> outputs, const Viewport& viewport,
                                                          double min_score) {
  std::optional<DetectorOutputs> detector = TellApart(outputs);
  if (!detector || !IsIndex(detector->count[0])) return std::nullopt;
  const int64_t count = std::min(static_cast<int64_t>(detector->count[0]), detector->classes.size());
  // Other exporters use other orders, which the values give away.
  if (!StartsWithIndices(detector->classes, count)) std::swap(detector->classes, detector->scores);
  if (!StartsWithIndices(detector->classes, count)) return std::nullopt;

  std::vector<Detection> detections;
  for (int64_t row = 0; row < count; ++row) {
    const double score = detector->scores[row];
    const std::optional<Box> box = BoxInPicture(detector->boxes, row, viewport);
    if (box && std::isfinite(score) && score >= min_score) {
      // Ties keep the model's order, on which a mean average precision depends.
      const ClassScore what = {.index = static_cast<int64_t>(detector->classes[row]), .score = score};
      detections.insert(std::ranges::upper_bound(detections, what, Outranks, &Detection::what), {what, *box});
    }
  }
  return detections;
}

}  // namespace allot
