#include "analysis/inputs/resize.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/error.h"

namespace allot {
namespace {

constexpr int kChannels = Picture::kChannels;

// The run of source pixels, along one axis, that make one new pixel.
struct Taps {
  int first;
  std::vector<float> weights;
};

// Triangle filters that divide [begin, end), of an axis that has `source_size` pixels, into `count` new ones.
std::vector<Taps> TapsAlong(double begin, double end, int source_size, int count) {
  const double step = (end - begin) / count;
  const double radius = std::max(step, 1.0);
  std::vector<Taps> all(count);
  for (int i = 0; i < count; ++i) {
    const double centre = begin + (i + 0.5) * step - 0.5;  // Pixel n has its centre at n.
    Taps& taps = all[i];
    taps.first = std::max(0, static_cast<int>(std::ceil(centre - radius)));
    const int last = std::min(source_size - 1, static_cast<int>(std::floor(centre + radius)));
    float total = 0;
    for (int source = taps.first; source <= last; ++source) {
      total += taps.weights.emplace_back(static_cast<float>(std::max(0.0, radius - std::fabs(source - centre))));
    }
    for (float& weight : taps.weights) weight /= total;
  }
  return all;
}

// Scales the `from` part of `source` into the `to` part of `target`, which lies on whole pixels.
void Resample(const Picture& source, const Box& from, Picture& target, const Box& to) {
  const std::vector<Taps> columns = TapsAlong(from.left, from.right, source.width, static_cast<int>(to.width()));
  const std::vector<Taps> rows = TapsAlong(from.top, from.bottom, source.height, static_cast<int>(to.height()));
  std::vector<float> blended_row(source.width * kChannels);
  for (int y = static_cast<int>(to.top); const Taps& row : rows) {
    std::ranges::fill(blended_row, 0.0F);
    for (int source_y = row.first; const float weight : row.weights) {
      const uint8_t* samples = source.pixel(0, source_y++);
      for (float& blended : blended_row) blended += weight * static_cast<float>(*samples++);
    }

    uint8_t* out = target.pixel(static_cast<int>(to.left), y++);
    for (const Taps& column : columns) {
      for (int channel = 0; channel < kChannels; ++channel) {
        float sum = 0;
        for (int x = column.first; const float weight : column.weights) {
          sum += weight * blended_row[x++ * kChannels + channel];
        }
        *out++ = static_cast<uint8_t>(std::min(sum + 0.5F, 255.0F));
      }
    }
  }
}

// The largest box in the middle of `outer` that has the proportions of `shape`, to the nearest whole pixel.
Box Inscribe(const Box& shape, const Box& outer) {
  const double scale = std::min(outer.width() / shape.width(), outer.height() / shape.height());
  const double width = std::max(1.0, std::round(shape.width() * scale));
  const double height = std::max(1.0, std::round(shape.height() * scale));
  const double left = std::floor((outer.width() - width) / 2);
  const double top = std::floor((outer.height() - height) / 2);
  return {left, top, left + width, top + height};
}

}  // namespace

Result<Resized> Resize(const Picture& original, int64_t width, int64_t height, ResizeMode mode) {
  ALLOT_ASSIGN(Picture picture, Picture::Black(width, height));
  const Box source = original.bounds();
  const Box target = picture.bounds();
  const Box from = mode == ResizeMode::kCrop ? Inscribe(target, source) : source;
  const Box to = mode == ResizeMode::kLetterbox ? Inscribe(source, target) : target;
  Resample(original, from, picture, to);

  const Box frame{from.XAt(-to.left / to.width()), from.YAt(-to.top / to.height()),
                  from.XAt((target.right - to.left) / to.width()), from.YAt((target.bottom - to.top) / to.height())};
  return Resized{std::move(picture), frame};
}

}  // namespace allot
