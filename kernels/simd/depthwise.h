#pragma once

#include <vector>

#include "kernels/simd/packing.h"
#include "kernels/simd/tiling.h"

namespace allot::kernels::simd {

// A DEPTHWISE_CONV_2D, for whoever has a block of its input as float32, less the zero point.
class Depthwise {
 public:
  static Result<Depthwise> Of(const NodeView& node, const Target& target);

  const ops::Window2d& window() const { return window_; }

  // The rows of one image's input that some rows of its output need.
  struct Rows {
    int64_t first;
    int64_t end;
  };
  Rows InputRows(int64_t first, int64_t end) const;
  int64_t MostInputRows(int64_t rows) const {
    return std::min((rows - 1) * window_.y.stride + window_.y.span(), window_.y.input);
  }

  // All but `least_rows`, `scratch_bytes` and `run`.
  TiledLayer Tiled(int64_t most_rows) const;
  // The tile's block at `channel`. `source` begins with the first of its InputRows.
  void Run(const TileCall& call, int64_t channel, const float* source, int64_t source_stride, std::byte* spare) const;

 private:
  Depthwise(const ops::Window2d& window, Scaling scaling, Bytes weights, const Routines& routines);

  ops::Window2d window_;
  Scaling scaling_;
  Bytes weights_;  // [block][tap][channel of the block]
  std::vector<uint8_t> inside_;
  const Routines& routines_;
};

}  // namespace allot::kernels::simd
