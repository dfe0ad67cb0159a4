// A tensor that owns its values, and NumPy's .npy format.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "allot/status.h"
#include "allot/tensor.h"

namespace allot {

struct Array {
  TensorInfo info;
  std::vector<std::byte> bytes;  // Row-major, in this machine's byte order.

  // Valid until the array is moved.
  TensorView view() const { return {info, bytes.data()}; }
};

// Reads booleans and numbers, in either axis order, either byte order and any version of the format.
Result<Array> DecodeNpy(std::span<const std::byte> file);

// A quantized tensor is written as its codes. NumPy has no bfloat16, so that is written as float32.
Result<std::vector<std::byte>> EncodeNpy(TensorView tensor);

}  // namespace allot
