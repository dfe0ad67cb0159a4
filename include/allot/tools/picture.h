// Pictures in memory, and as JPEG and PNG files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "allot/status.h"

namespace allot {

// 16384 x 16384, which is above any camera's.
inline constexpr int64_t kMaxPicturePixels = int64_t{1} << 28;

struct Picture {
  static constexpr int kChannels = 3;

  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgb;  // Rows from the top, without padding.

  uint8_t* pixel(int64_t x, int64_t y) { return rgb.data() + (y * width + x) * kChannels; }
  const uint8_t* pixel(int64_t x, int64_t y) const { return rgb.data() + (y * width + x) * kChannels; }

  bool operator==(const Picture&) const = default;
};

// A rectangle, measured from the top left corner.
struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  double width() const { return right - left; }
  double height() const { return bottom - top; }
  // The position that lies a fraction of the way across or down.
  double XAt(double fraction) const { return left + fraction * width(); }
  double YAt(double fraction) const { return top + fraction * height(); }

  bool operator==(const Box&) const = default;
};

// Reads a JPEG or a PNG, told by content, and turns it upright as its EXIF orientation says. What is transparent
// is laid over white.
Result<Picture> DecodePicture(std::span<const std::byte> file);

// The contents for a file at `path`, whose extension chooses the format: .png, .jpg or .jpeg.
Result<std::vector<std::byte>> EncodePicture(const Picture& picture, std::string_view path);

}  // namespace allot
