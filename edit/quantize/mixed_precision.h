// Finds the layers to keep in float32.
#pragma once

#include <vector>

#include "edit/quantize/judge.h"

namespace allot::edit {

// `spared`, and as few more nodes as it finds to bring the error within QuantizeOptions::max_error. With an NPU in
// `options`, it is those that leave the model fastest there.
Result<std::vector<bool>> SpareUntilAccurate(const Recipe& recipe, const Judge& judge, const std::vector<bool>& spared,
                                             const Options& options);

}  // namespace allot::edit
