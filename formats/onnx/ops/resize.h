#pragma once

#include "formats/onnx/lowering.h"

namespace allot::onnx {

// Resize in all its modes: as one of Allot's two resizes if that samples alike, and otherwise as a weighted sum of
// gathers along each axis.
Results Resize(const Call& call);

}  // namespace allot::onnx
