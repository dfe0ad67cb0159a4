#pragma once

#include "formats/tflite/flat.h"

namespace allot::tflite {

// The converter raises an operator's version when a model uses something that older kernels would get wrong. This is
// the highest whose meaning is known.
int NewestVersion(Builtin code);

}  // namespace allot::tflite
