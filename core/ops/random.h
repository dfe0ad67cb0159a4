// Random numbers, in LiteRT's sequences.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// Each run continues the sequence of the last. If both are 0, every session has a sequence of its own.
struct SeedAttrs {
  int64_t seed = 0;
  int64_t seed2 = 0;
};

// The input is the output's shape.
OpDef RandomValues(std::string name);

// Inputs: logits [B, classes], and how many classes to draw for each row.
OpDef Multinomial();

struct RandomBitsAttrs {
  enum class Algorithm { kPhilox, kThreefry };
  Algorithm algorithm = Algorithm::kPhilox;
  Shape shape;  // Of the bits.
};

// From a generator's state, a key and then a counter in uint64, to its next state and the bits.
OpDef RandomBits();

}  // namespace allot::ops
