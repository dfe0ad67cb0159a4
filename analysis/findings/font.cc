#include "analysis/findings/font.h"

#include <cstdint>

#include "core/text.h"

namespace allot {
namespace {

constexpr std::string_view kGlyphs = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 .,:-_/%'()?";
constexpr size_t kGlyphsPerStrip = 16;

// The glyphs in the order of kGlyphs, a column apart.
constexpr std::string_view kSheet[] = {
    " ###  ####   #### ####  ##### #####  #### #   #  ###      # #   # #     #   # #   #  ###  #### ",
    "#   # #   # #     #   # #     #     #     #   #   #       # #  #  #     ## ## ##  # #   # #   #",
    "#   # #   # #     #   # #     #     #     #   #   #       # # #   #     # # # # # # #   # #   #",
    "##### ####  #     #   # ####  ####  #  ## #####   #       # ##    #     #   # #  ## #   # #### ",
    "#   # #   # #     #   # #     #     #   # #   #   #       # # #   #     #   # #   # #   # #    ",
    "#   # #   # #     #   # #     #     #   # #   #   #   #   # #  #  #     #   # #   # #   # #    ",
    "#   # ####   #### ####  ##### #      ###  #   #  ###   ###  #   # ##### #   # #   #  ###  #    ",

    " ###  ####   #### ##### #   # #   # #   # #   # #   # #####  ###    #    ###  ####  #   # #####",
    "#   # #   # #       #   #   # #   # #   # #   # #   #     # #   #  ##   #   #     # #   # #    ",
    "#   # #   # #       #   #   # #   # #   #  # #   # #     #  #  ##   #       #     # #   # #### ",
    "#   # ####   ###    #   #   # #   # #   #   #     #     #   # # #   #     ##   ###  #####     #",
    "# # # #  #      #   #   #   #  # #  # # #  # #    #    #    ##  #   #    #        #     #     #",
    "#  #  #   #     #   #   #   #  # #  ## ## #   #   #   #     #   #   #   #         #     # #   #",
    " ## # #   # ####    #    ###    #   #   # #   #   #   #####  ###   ###  ##### ####      #  ### ",

    " ###  #####  ###   ###                                          # ##  #   #      #   #     ### ",
    "#         # #   # #   #                                         # ##  #   #     #     #   #   #",
    "#        #  #   # #   #                     #                  #     #         #       #      #",
    "####    #    ###   ####                          ###          #     #          #       #    ## ",
    "#   #   #   #   #     #                                      #     #           #       #    #  ",
    "#   #   #   #   #     #               #     #               #     #  ##         #     #        ",
    " ###    #    ###   ###          #    #                ##### #     #  ##          #   #      #  ",
};

// For U+00C0 to U+00FF, which UTF-8 writes as kLatin1Lead and one more byte.
constexpr uint8_t kLatin1Lead = 0xC3;
constexpr std::string_view kUnaccented = "AAAAAAACEEEEIIIIDNOOOOOXOUUUUY?SAAAAAAACEEEEIIIIDNOOOOO/OUUUUY?Y";

}  // namespace

std::string ToGlyphs(std::string_view text) {
  std::string glyphs;
  uint8_t previous = 0;
  for (const char character : ToUpper(text)) {
    const auto byte = static_cast<uint8_t>(character);
    if (const bool continues_character = (byte & 0xC0) == 0x80; !continues_character) {
      glyphs += kGlyphs.find(character) != std::string_view::npos ? character : '?';
    } else if (previous == kLatin1Lead) {
      glyphs.back() = kUnaccented[byte & 0x3F];
    }
    previous = byte;
  }
  return glyphs;
}

bool HasInk(char glyph, int x, int y) {
  const size_t index = kGlyphs.find(glyph);
  return kSheet[index / kGlyphsPerStrip * kGlyphHeight + y][index % kGlyphsPerStrip * (kGlyphWidth + 1) + x] == '#';
}

}  // namespace allot
