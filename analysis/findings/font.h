// A bitmap font for captions: capitals, digits and a little punctuation.
#pragma once

#include <string>
#include <string_view>

namespace allot {

inline constexpr int kGlyphWidth = 5;
inline constexpr int kGlyphHeight = 7;

// UTF-8 text in the font's characters: capitals for small letters, Latin-1 letters without their accents, and a
// question mark for anything else.
std::string ToGlyphs(std::string_view text);

// `glyph` is a character from ToGlyphs.
bool HasInk(char glyph, int x, int y);

}  // namespace allot
