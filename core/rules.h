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
// An int8 output without a quantization is a plain integer, which wraps around where a code saturates.
Rule NoPlainInt8();
// Every input and output that is made of codes.
Rule SameQuantization();

}  // namespace allot::rules
