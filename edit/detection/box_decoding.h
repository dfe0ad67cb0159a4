#pragma once

#include "allot/tools/builder.h"
#include "edit/editor.h"

namespace allot::edit {

using Corners = std::array<int, 4>;  // The tensors x1, y1, x2 and y2, each [1, N].

// From the tensors tx, ty, tw and th. Steps that would change nothing are left out.
Result<Corners> DecodeBoxes(Editor& editor, const BoxDecoding& decoding, const std::array<int, 4>& encodings);

}  // namespace allot::edit
