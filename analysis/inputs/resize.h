#pragma once

#include <cstdint>

#include "allot/status.h"
#include "allot/tools/inputs.h"
#include "allot/tools/picture.h"

namespace allot {

struct Resized {
  Picture picture;
  Box frame;  // Where its edges lie, in the original's pixels.
};

// Bilinear, and averaging over all the pixels that a new one covers, so that scaling down does not alias.
Result<Resized> Resize(const Picture& original, int64_t width, int64_t height, ResizeMode mode);

}  // namespace allot
