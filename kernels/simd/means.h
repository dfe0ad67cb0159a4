// Means, and the product that spreads a statistic of each row over its channels.
#pragma once

#include "core/quantization.h"
#include "kernels/simd/tiling.h"

namespace allot::kernels::simd {

// A MEAN's input as [groups, count, channels], with the reduced axes in the middle.
struct MeanShape {
  int64_t groups, count, channels;

  // None if other axes lie between those.
  static std::optional<MeanShape> Of(const NodeView& node);
};

// From the sums of a MEAN's input, as sum_columns and sum_rows give them, to its output.
class SumsToMeans {
 public:
  explicit SumsToMeans(const NodeView& node);
  void operator()(const float* sums, int64_t count, std::byte* means) const;

 private:
  DataType type_;
  float addends_;
  Quantizer from_;
  Quantizer to_;
};

Kernel PrepareMean(const NodeView& node, const Target& target);

// Whether it is a float32 MUL of a computed value for each row by a constant one for each channel.
bool IsOuterProduct(const NodeView& node);
Result<Kernel> PrepareOuterProduct(const NodeView& node, const Routines& routines);

}  // namespace allot::kernels::simd
