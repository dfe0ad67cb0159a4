#pragma once

#include <span>
#include <vector>

#include "allot/tools/eval.h"

namespace allot::eval {

// Fills in the rows' times, and the chip. `inputs` has those of one sample for each model.
Status AddTimes(std::span<const EvalModel> models, std::span<const std::vector<LoadedInput>> inputs,
                const Options& options, EvalReport& report);

}  // namespace allot::eval
