// Arrays of strings. NumPy pads each to one width, in bytes or in UTF-32.
#pragma once

#include <string>
#include <vector>

#include "allot/tools/array.h"
#include "formats/media/npy_header.h"

namespace allot {

// `values` is in row-major order, and has the size that `header` gives it.
Array DecodeNpyStrings(const NpyHeader& header, std::span<const std::byte> values);

// The width in bytes, and the padded strings.
std::pair<size_t, std::vector<std::byte>> PadStrings(std::span<const std::string_view> strings);

}  // namespace allot
