// Rules that more than one delegate has.
#pragma once

#include <string_view>

#include "core/support.h"

namespace allot::rules {

// These two look at every tensor of the node.
Rule MaxRank(int limit);
Rule NoEmptyTensor();

// The input at `position`, if the node has it. `what` names it: "weights".
Rule ConstantInput(int position, std::string_view what);
// Weights at input 1 and a bias at input 2.
Rule ConstantWeights();
// An input of codes, as opposed to float32.
Rule QuantizedInput();
// The first input and the output, or with `all_inputs`, every input and the output.
Rule SameQuantization(bool all_inputs = false);

}  // namespace allot::rules
