#pragma once

#include <functional>
#include <vector>

#include "tests/support/graph_builder.h"

namespace allot::bench {

// An operator, or a few that belong together, at shapes from a real network.
struct Layer {
  const char* name;
  Shape input;
  std::function<void(test::GraphBuilder&, int)> build;
  std::vector<DataType> types = {DataType::kFloat32, DataType::kInt8};

  Model Build(DataType type) const;
};

std::vector<Layer> SingleOperators();
// What the simd delegate runs as one chain.
std::vector<Layer> Blocks();

}  // namespace allot::bench
