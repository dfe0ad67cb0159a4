// Cameras store pixels as the sensor saw them, and note in EXIF data how to turn them.
#pragma once

#include <cstddef>
#include <span>

#include "allot/tools/picture.h"

namespace allot {

// `exif` starts at its TIFF header. When it is empty, damaged or silent on orientation, the picture stays as it is.
Picture TurnUpright(Picture stored, std::span<const std::byte> exif);

}  // namespace allot
