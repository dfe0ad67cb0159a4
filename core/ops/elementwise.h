// Operators that work element by element. Operands broadcast as in NumPy.
#pragma once

#include "core/operator.h"
#include "core/ops/activation.h"

namespace allot::ops {

struct LeakyReluAttrs {
  float alpha = 0;
};

struct GeluAttrs {
  bool approximate = false;
};

// Of ADD, SUB, MUL and DIV.
struct ArithmeticAttrs {
  Activation activation = Activation::kNone;
};

// The output has the type of the inputs.
OpDef Unary(std::string name);
OpDef Binary(std::string name);
// A binary operator's fused activation, or kNone if it has no such attribute.
Activation FusedActivation(const NodeView& node);

// The sum of any number of inputs of one shape.
OpDef AddN();

// For each value, how many of the ascending boundaries do not exceed it, as int32.
struct BucketizeAttrs {
  std::vector<float> boundaries;
};
OpDef Bucketize();

// The output is bool.
OpDef Comparison(std::string name);

// Inputs: a condition, the values where it holds, those where it does not. For SELECT a vector of conditions picks
// whole rows, so ConditionShape gives the shape that broadcasts.
OpDef Select();
OpDef SelectV2();
Shape ConditionShape(const NodeView& node);

}  // namespace allot::ops
