#include <algorithm>
#include <array>
#include <cmath>

#include "allot/tools/findings.h"
#include "analysis/findings/font.h"
#include "core/error.h"
#include "core/guard.h"

namespace allot {
namespace {

using Colour = std::array<uint8_t, Picture::kChannels>;

constexpr Colour kInk = {0, 0, 0};
// All are light enough for black text. Their number is prime, so that round class numbers do not share one.
constexpr Colour kPalette[] = {
    {70, 230, 110},  {255, 95, 85},  {90, 170, 255},  {255, 215, 50},  {235, 120, 255}, {60, 225, 225},  {255, 155, 50},
    {175, 150, 255}, {190, 235, 60}, {255, 150, 185}, {150, 215, 185}, {215, 175, 125}, {185, 215, 255},
};

Colour ColourOf(int64_t class_index) { return kPalette[static_cast<uint64_t>(class_index) % std::size(kPalette)]; }

// Paints on a picture, clipped to it, with a pen whose width suits the picture's size.
class Canvas {
 public:
  explicit Canvas(Picture& picture)
      : picture_(picture), pen_(std::max(1.0, std::round(std::min(picture.width, picture.height) / 300.0))) {}

  double caption_height() const { return (kGlyphHeight + 2 * kMargin) * pen_; }

  void Outline(const Box& box, Colour colour) {
    const double line = pen_ + 1;
    Fill({box.left, box.top, box.right, box.top + line}, colour);
    Fill({box.left, box.bottom - line, box.right, box.bottom}, colour);
    Fill({box.left, box.top, box.left + line, box.bottom}, colour);
    Fill({box.right - line, box.top, box.right, box.bottom}, colour);
  }

  // Moves the caption as far as needed to keep it from the top and right edges.
  void Caption(double left, double top, std::string_view text, Colour background) {
    const std::string glyphs = ToGlyphs(text);
    const double advance = (kGlyphWidth + 1) * pen_;
    const double width = static_cast<double>(glyphs.size()) * advance + (2 * kMargin - 1) * pen_;
    left = std::round(std::max(0.0, std::min(left, picture_.width - width)));
    top = std::round(std::max(0.0, top));
    Fill({left, top, left + width, top + caption_height()}, background);
    for (double x = left + kMargin * pen_; const char glyph : glyphs) {
      Glyph(x, top + kMargin * pen_, glyph);
      x += advance;
    }
  }

 private:
  static constexpr int kMargin = 2;  // Around a caption's text, in pen widths.

  void Fill(const Box& box, Colour colour) {
    const auto clip = [](double position, int size) {
      return position > 0 ? static_cast<int>(std::lround(std::min<double>(position, size))) : 0;
    };
    const int left = clip(box.left, picture_.width);
    const int right = clip(box.right, picture_.width);
    for (int y = clip(box.top, picture_.height); y < clip(box.bottom, picture_.height); ++y) {
      for (int x = left; x < right; ++x) std::ranges::copy(colour, picture_.pixel(x, y));
    }
  }

  void Glyph(double left, double top, char glyph) {
    for (int y = 0; y < kGlyphHeight; ++y) {
      for (int x = 0; x < kGlyphWidth; ++x) {
        if (HasInk(glyph, x, y))
          Fill({left + x * pen_, top + y * pen_, left + (x + 1) * pen_, top + (y + 1) * pen_}, kInk);
      }
    }
  }

  Picture& picture_;
  double pen_;
};

std::string CaptionOf(const ClassScore& entry) { return fmt::format("{} {:.0f}%", entry.label, 100 * entry.score); }

// By convention class 0 is the background, which stays as it is.
void Tint(Picture& picture, const Mask& mask) {
  const Box cells{0, 0, static_cast<double>(mask.width), static_cast<double>(mask.height)};
  for (int y = 0; y < picture.height; ++y) {
    const double row = cells.YAt((y + 0.5 - mask.frame.top) / mask.frame.height());
    for (int x = 0; x < picture.width; ++x) {
      const double column = cells.XAt((x + 0.5 - mask.frame.left) / mask.frame.width());
      if (!cells.Contains(column, row)) continue;
      const int32_t index = mask.classes[static_cast<size_t>(row) * mask.width + static_cast<size_t>(column)];
      if (index == 0) continue;
      for (uint8_t* sample = picture.pixel(x, y); const uint8_t tint : ColourOf(index)) {
        *sample = static_cast<uint8_t>((*sample + tint) / 2);
        ++sample;
      }
    }
  }
}

void DrawLegend(Canvas& canvas, std::span<const ClassScore> shares) {
  constexpr double kSmallestListedShare = 0.005;
  for (double top = 0; const ClassScore& share : shares) {
    if (share.index == 0 || share.score < kSmallestListedShare) continue;
    canvas.Caption(0, top, CaptionOf(share), ColourOf(share.index));
    top += canvas.caption_height();
  }
}

// Captions go over all boxes, and the best detection's over the others.
void DrawDetections(Canvas& canvas, std::span<const Detection> detections) {
  for (const auto& [what, box] : detections) canvas.Outline(box, ColourOf(what.index));
  for (size_t i = detections.size(); i-- > 0;) {
    const auto& [what, box] = detections[i];
    canvas.Caption(box.left, box.top - canvas.caption_height(), CaptionOf(what), ColourOf(what.index));
  }
}

}  // namespace

Result<Picture> Draw(const Picture& picture, const Findings& findings) {
  return Guarded([&]() -> Result<Picture> {
    ALLOT_REQUIRE(picture.valid(), kInvalidArgument, "the picture's size does not match its pixels");
    ALLOT_REQUIRE(findings.detections || findings.mask, kInvalidInput,
                  "there is nothing to draw: the model's outputs are neither detections nor a mask");
    Picture painted = picture;
    Canvas canvas(painted);
    if (const std::optional<Mask>& mask = findings.mask) {
      ALLOT_REQUIRE(std::ssize(mask->classes) == int64_t{mask->width} * mask->height, kInvalidArgument,
                    "the mask's size does not match its cells");
      Tint(painted, *mask);
      DrawLegend(canvas, mask->shares);
    }
    if (findings.detections) DrawDetections(canvas, *findings.detections);
    return painted;
  });
}

}  // namespace allot
