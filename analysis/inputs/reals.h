// Any tensor's elements as the real numbers that they stand for, whatever their type and quantization.
#pragma once

#include <cstdint>

#include "allot/tensor.h"

namespace allot {

bool IsFloat(DataType type);
bool IsInteger(DataType type);
// Floats, integers and booleans: the types that RealReader and RealWriter take.
bool IsReal(DataType type);
bool IsQuantized(const TensorInfo& tensor);

// A complex tensor as one of floats, with a last axis for the two parts. Any other tensor stays as it is.
TensorInfo SplitComplex(TensorInfo tensor);

class RealReader {
 public:
  explicit RealReader(TensorView tensor);

  int64_t size() const { return size_; }
  double operator[](int64_t index) const;

 private:
  TensorView tensor_;
  int64_t size_;
  const std::byte* data_;
};

class RealWriter {
 public:
  explicit RealWriter(MutableTensorView tensor);

  // Stores the nearest value that the tensor can hold.
  void Set(int64_t index, double real) const;

 private:
  MutableTensorView tensor_;
  std::byte* data_;
};

}  // namespace allot
