#include "formats/media/orientation.h"

#include <algorithm>
#include <utility>

#include "formats/media/file_kind.h"

namespace allot {
namespace {

// How to find an upright pixel in the stored picture: mirror its coordinates, then swap them.
struct Turn {
  bool mirror_x = false;
  bool mirror_y = false;
  bool transpose = false;

  bool operator==(const Turn&) const = default;
};

// For the orientations 1 to 8.
constexpr Turn kTurns[] = {
    {},
    {.mirror_x = true},
    {.mirror_x = true, .mirror_y = true},
    {.mirror_y = true},
    {.transpose = true},
    {.mirror_x = true, .transpose = true},
    {.mirror_x = true, .mirror_y = true, .transpose = true},
    {.mirror_y = true, .transpose = true},
};

Turn ReadTurn(std::span<const std::byte> exif) {
  constexpr uint64_t kOrientationTag = 0x112;
  constexpr uint64_t kLongType = 4;
  constexpr uint64_t kEntryBytes = 12;  // A tag, a type, a count and a value.

  const bool big_endian = AsChars(exif).starts_with("MM");
  if (!big_endian && !AsChars(exif).starts_with("II")) return {};
  // What lies past the end reads as 0, which is no count, tag or orientation.
  const auto number_at = [&](uint64_t offset, uint64_t width) {
    uint64_t number = 0;
    if (offset + width > exif.size()) return number;
    for (uint64_t i = 0; i < width; ++i) {
      number = number << 8 | std::to_integer<uint64_t>(exif[offset + (big_endian ? i : width - 1 - i)]);
    }
    return number;
  };

  const uint64_t directory = number_at(4, 4);
  for (uint64_t i = 0; i < number_at(directory, 2); ++i) {
    const uint64_t entry = directory + 2 + i * kEntryBytes;
    if (number_at(entry, 2) != kOrientationTag) continue;
    const uint64_t orientation = number_at(entry + 8, number_at(entry + 2, 2) == kLongType ? 4 : 2);
    if (orientation >= 1 && orientation <= std::size(kTurns)) return kTurns[orientation - 1];
  }
  return {};
}

}  // namespace

Picture TurnUpright(Picture stored, std::span<const std::byte> exif) {
  const Turn turn = ReadTurn(exif);
  if (turn == Turn{}) return stored;

  Picture upright{stored.width, stored.height, std::vector<uint8_t>(stored.rgb.size())};
  if (turn.transpose) std::swap(upright.width, upright.height);
  for (int y = 0; y < upright.height; ++y) {
    for (int x = 0; x < upright.width; ++x) {
      int from_x = turn.mirror_x ? upright.width - 1 - x : x;
      int from_y = turn.mirror_y ? upright.height - 1 - y : y;
      if (turn.transpose) std::swap(from_x, from_y);
      std::copy_n(stored.pixel(from_x, from_y), Picture::kChannels, upright.pixel(x, y));
    }
  }
  return upright;
}

}  // namespace allot
