// Each of these knows one convention for outputs, and returns nothing for those that do not follow it.
// They leave the labels empty.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "allot/tools/findings.h"

namespace allot {

// Relates fractions of the input to the user's picture. Without a picture, both boxes are the unit square.
struct Viewport {
  Box frame{0, 0, 1, 1};    // The input's edges.
  Box picture{0, 0, 1, 1};  // The picture's edges.
};

// Best first, and of equal scores the lower index.
inline bool Outranks(const ClassScore& a, const ClassScore& b) {
  return a.score != b.score ? a.score > b.score : a.index < b.index;
}

// The four outputs of an SSD's post-processing.
std::optional<std::vector<Detection>> RecognizeDetections(std::span<const TensorView> outputs, const Viewport& viewport,
                                                          double min_score);

// A map of classes, or of scores at the resolution of `input`, which may be null.
std::optional<Mask> RecognizeMask(TensorView output, const TensorInfo* input, const Viewport& viewport);

}  // namespace allot
