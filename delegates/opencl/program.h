// What the driver's compiler is given.
#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "allot/tensor.h"

namespace allot::opencl {

// How many neighbouring elements a work item handles at once, as one vector: 4, 8 or 16.
inline constexpr int kLanes = 16;
// For how many neighbouring pixels of a row a convolution's work item does so.
inline constexpr int kTilePixels = 4;

// A .cl file, embedded in the library.
struct SourceFile {
  std::string_view name;
  std::string_view text;

  auto operator<=>(const SourceFile&) const = default;
};

// The kernels of one file for one element type. A build takes up to a second, so nothing else sets programs apart:
// sizes and attributes are arguments.
struct Program {
  SourceFile file;
  DataType element;  // float32, int32, uint16, int8 or uint8.

  // The macros that prelude.cl lists, then parameters.h, prelude.cl and the file.
  std::string Source() const;

  auto operator<=>(const Program&) const = default;
};

}  // namespace allot::opencl
