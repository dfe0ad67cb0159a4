#pragma once

#include "core/encodings.h"
#include "formats/tflite/flat.h"

namespace allot::tflite {

// Checks that the levels cover the tensor, whose shape must be valid and not empty. SparseLayout::CountLeaves checks
// what they hold.
Result<SparseLayout> ReadSparsity(const Sparsity& stored, const TensorInfo& tensor);

}  // namespace allot::tflite
