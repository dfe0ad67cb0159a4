// The Python dictionary at the start of a .npy file, which describes the values after it.
#pragma once

#include <bit>
#include <string>
#include <string_view>

#include "allot/status.h"
#include "allot/tensor.h"

namespace allot {

struct NpyHeader {
  DataType type = DataType::kFloat32;
  std::endian byte_order = std::endian::native;
  bool fortran_order = false;
  Shape shape;
  size_t element_size = 0;
  bool utf32 = false;  // Of strings.
};

// No dimension of the shape is negative, but their product is not checked.
Result<NpyHeader> ParseNpyHeader(std::string_view text);

// For values in row-major order and this machine's byte order.
Result<std::string> FormatNpyHeader(const TensorInfo& tensor, size_t element_size);

}  // namespace allot
