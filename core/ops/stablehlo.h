// The StableHLO operators that LiteRT runs, apart from control flow, gather and scatter. They take codes as the plain
// integers that they are.
#pragma once

#include <vector>

#include "core/movement.h"
#include "core/operator.h"

namespace allot::ops {

// A function of two elements. Where a file has a subgraph for it, LiteRT takes only these.
enum class Combiner { kReplace, kAdd, kMultiply, kMaximum, kMinimum, kAnd, kOr, kShiftLeft };

// Whether it is defined for that type.
Status CheckCombiner(Combiner combiner, DataType type);

// Both operands have one shape.
OpDef StablehloBinary(std::string name, Combiner combiner);

// By axis, how many elements go before the first, after the last and between neighbours. Negative margins crop.
struct SpacingAttrs {
  Shape before, after, between;

  Shape Apply(const Shape& input) const;
  // Where what is left of the input goes in the result.
  Region Place(const Shape& input) const;
};

// Inputs: the data, and the value to pad with.
OpDef StablehloPad();

// The input is spaced out with the initial value, and then each window is folded into that value.
struct ReduceWindowAttrs {
  Combiner combiner = Combiner::kAdd;
  Shape window, strides, dilations;
  SpacingAttrs spacing;
};

// Inputs: the data, and the initial value.
OpDef StablehloReduceWindow();
// The builtin has no spacing, and three more inputs in place of attributes: the window, strides and dilations.
OpDef ReduceWindow();
// The attributes of either, all filled in.
ReduceWindowAttrs WindowsOf(const NodeView& node);

}  // namespace allot::ops
