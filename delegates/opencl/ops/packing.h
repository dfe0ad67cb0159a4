// Puts a layer's weights and constants in the order that layer.cl reads.
#pragma once

#include "delegates/opencl/step.h"

namespace allot::opencl {

// Every layer's weights are [sets, columns, terms] at some strides. A set is a group, or a matrix of a batch.
struct WeightLayout {
  struct Axis {
    int64_t count;
    int64_t stride;
  };
  Axis sets;
  Axis columns;
  Axis terms;
};

struct PackedLayer {
  DataType type;          // Of the packed weights.
  Launches packing = {};  // For weights that are computed at run time.
  std::vector<Macro> macros = {};
  std::vector<Argument> arguments = {};  // The weights, the blocks and the zero points.
};

// Whether the sums of the node are of int8 times int8, with nothing to subtract from either.
bool SuitsDotProducts(const NodeView& node);

// With `for_dot_products`, each column has four terms side by side.
Result<PackedLayer> Pack(const Step& step, const WeightLayout& layout, const Tiling& tiling, bool for_dot_products);

}  // namespace allot::opencl
