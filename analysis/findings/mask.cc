#include <algorithm>
#include <map>

#include "analysis/findings/recognizers.h"
#include "analysis/inputs/picture_layout.h"
#include "analysis/inputs/reals.h"

namespace allot {
namespace {

using Classes = std::vector<int32_t>;

// Larger integers are something else, such as tokens or positions.
constexpr int kMaxClasses = 1024;

std::optional<Classes> FromClassMap(const RealReader& values) {
  Classes classes(values.size());
  for (int64_t cell = 0; cell < values.size(); ++cell) {
    if (values[cell] < 0 || values[cell] >= kMaxClasses) return std::nullopt;
    classes[cell] = static_cast<int32_t>(values[cell]);
  }
  return classes;
}

// One channel is the probability of class 1, unless its range shows it to be something else, such as depth.
std::optional<Classes> FromProbabilities(const RealReader& values) {
  constexpr double kRoundingSlack = 0.01;
  Classes classes(values.size());
  for (int64_t cell = 0; cell < values.size(); ++cell) {
    if (!(values[cell] >= -kRoundingSlack && values[cell] <= 1 + kRoundingSlack)) return std::nullopt;
    classes[cell] = values[cell] > 0.5 ? 1 : 0;
  }
  return classes;
}

Classes FromScores(const RealReader& scores, int64_t channels) {
  Classes classes(scores.size() / channels);
  for (int64_t first = 0; int32_t& best : classes) {
    for (int32_t channel = 1; channel < channels; ++channel) {
      if (scores[first + channel] > scores[first + best]) best = channel;
    }
    first += channels;
  }
  return classes;
}

std::optional<Classes> ClassesOf(TensorView output, const TensorInfo* input) {
  const TensorInfo& info = output.info();
  const std::optional<PictureLayout> layout = input != nullptr ? PictureLayoutOf(*input) : std::nullopt;
  if (input != nullptr && !layout) return std::nullopt;
  const int64_t channels = info.rank() == 4 ? info.shape[3] : 1;
  const RealReader values(output);

  if (!IsFloat(info.type) && !IsQuantized(info)) return channels == 1 ? FromClassMap(values) : std::nullopt;
  // Coarser maps of scores are features, or a detector's raw heads.
  if (!layout || info.shape[1] != input->shape[layout->height_axis] ||
      info.shape[2] != input->shape[layout->width_axis]) {
    return std::nullopt;
  }
  return channels == 1 ? FromProbabilities(values) : FromScores(values, channels);
}

// Leaves out the cells on a letterbox's bars.
std::vector<ClassScore> SharesOf(const Mask& mask, const Box& picture) {
  std::map<int32_t, int64_t> cells_by_class;
  int64_t total = 0;
  for (int64_t row = 0; row < mask.height; ++row) {
    const double y = mask.frame.YAt((static_cast<double>(row) + 0.5) / mask.height);
    for (int column = 0; column < mask.width; ++column) {
      if (!picture.Contains(mask.frame.XAt((column + 0.5) / mask.width), y)) continue;
      ++cells_by_class[mask.classes[row * mask.width + column]];
      ++total;
    }
  }

  std::vector<ClassScore> shares;
  shares.reserve(cells_by_class.size());
  for (const auto& [index, cells] : cells_by_class) {
    shares.push_back({.index = index, .score = static_cast<double>(cells) / static_cast<double>(total)});
  }
  std::ranges::sort(shares, Outranks);
  return shares;
}

}  // namespace

std::optional<Mask> RecognizeMask(TensorView output, const TensorInfo* input, const Viewport& viewport) {
  const TensorInfo& info = output.info();
  if (!IsReal(info.type) || (info.rank() != 3 && info.rank() != 4) || info.element_count() == 0) return std::nullopt;
  if (info.shape[0] != 1 || info.shape[1] < 2 || info.shape[2] < 2) return std::nullopt;
  std::optional<Classes> classes = ClassesOf(output, input);
  if (!classes) return std::nullopt;

  Mask mask{.width = static_cast<int>(info.shape[2]),
            .height = static_cast<int>(info.shape[1]),
            .classes = *std::move(classes),
            .frame = viewport.frame};
  mask.shares = SharesOf(mask, viewport.picture);
  return mask;
}

}  // namespace allot
