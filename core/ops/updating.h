// Operators that copy a tensor with part of it replaced.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// Inputs: matrices, and their new diagonals.
OpDef MatrixSetDiag();
// Square matrices from their diagonals alone. As in LiteRT, the rest is the code 0 whatever the zero point.
OpDef MatrixDiag();

// Inputs: the data, a box to write into it, and where the box starts, which is clamped so that it fits.
OpDef DynamicUpdateSlice();

struct ReverseSequenceAttrs {
  int sequence_axis = 0;
  int batch_axis = 0;
};
// Inputs: the data, and for each index along the batch axis how many leading steps to reverse.
OpDef ReverseSequence();

}  // namespace allot::ops
