#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "allot/status.h"

namespace allot {

// The lines of a text file, in valid UTF-8 and without their ends or a byte-order mark. The file is UTF-8 or UTF-16,
// with or without that mark, and its lines end in LF, CRLF or CR.
Result<std::vector<std::string>> DecodeLines(std::span<const std::byte> file);

// `character` must be at most U+10FFFF.
void AppendUtf8(char32_t character, std::string& text);

}  // namespace allot
