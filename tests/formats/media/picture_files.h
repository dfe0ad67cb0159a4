// Writes the kinds of PNG and JPEG that EncodePicture does not.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace allot::test {

struct PngRecipe {
  enum Colour { kGrey = 0, kRgb = 2, kPalette = 3, kGreyAlpha = 4, kRgba = 6 };

  int width = 1;
  int height = 1;
  Colour colour = kRgb;
  int bits = 8;
  std::vector<uint8_t> rows;  // Packed as in the file. Without them, the file stops where they would start.
  std::vector<uint8_t> palette;
  bool first_entry_transparent = false;
  bool interlaced = false;
  std::string exif;
};

std::string MakePng(PngRecipe recipe);

// 16x8 pixels of one colour.
struct JpegRecipe {
  enum Colour { kGrey, kYcc, kCmyk, kYcck };

  Colour colour = kYcc;
  std::vector<uint8_t> pixel;  // Grey, RGB or CMYK.
  bool adobe_marker = true;
  bool progressive = false;
  std::vector<std::string> app1_segments;
};

std::string MakeJpeg(const JpegRecipe& recipe);

std::string MakeExif(int orientation, bool big_endian);

}  // namespace allot::test
