#pragma once

#include "core/tensor.h"
#include "formats/onnx/proto.h"

namespace allot::onnx {

// From ONNX's number for it. One that Allot lacks is refused.
DataType TypeOf(int64_t stored);
// Inside a graph, 16-bit floats are float32, which every delegate has kernels for.
DataType Working(DataType type);

// In its working type.
Tensor ReadConstant(const TensorProto& stored);

}  // namespace allot::onnx
