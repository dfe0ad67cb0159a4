// Layer and RMS normalization along the last axis, which files spell out in up to ten operators.
#pragma once

#include "kernels/simd/epilogue.h"

namespace allot::kernels::simd {

struct StageMatches {
  std::vector<StageMatch> stages;
  size_t nodes = 0;  // How many they stand for together.
};

// The stages for the first few of `nodes`, if those centre or normalize the float32 tensor `input`, and otherwise none.
StageMatches MatchNormalization(const Graph& graph, Chain nodes, int input);

}  // namespace allot::kernels::simd
