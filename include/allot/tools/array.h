// A tensor that owns its values, and NumPy's .npy format.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "allot/status.h"
#include "allot/tensor.h"

namespace allot {

struct Array {
  TensorInfo info;
  std::vector<std::byte> bytes;                                  // Row-major, in this machine's byte order.
  std::shared_ptr<const std::vector<std::string>> strings = {};  // What the elements of a string array point to.

  // Missing strings are empty.
  static Array OfStrings(Shape shape, std::vector<std::string> strings);

  // Valid until the array is moved.
  TensorView view() const { return {info, bytes.data()}; }
};

// Reads booleans, numbers and strings, in either axis order, either byte order and any version of the format.
Result<Array> DecodeNpy(std::span<const std::byte> file);

// A quantized tensor is written as its codes. NumPy has no bfloat16, so that is written as float32.
// Strings are written as bytes, padded with zeros to one width.
Result<std::vector<std::byte>> EncodeNpy(TensorView tensor);

}  // namespace allot
