// A layer as matrix products: the patches of some pixels are gathered into a panel that stays in the cache, which is
// then multiplied with one block of packed weights after another.
#pragma once

#include "kernels/simd/packing.h"
#include "kernels/simd/tiling.h"

namespace allot::kernels::simd {

// A matrix product is a 1x1 convolution over one row of pixels.
inline ops::Window2d RowsOfPixels(int64_t rows, int64_t depth, int64_t columns) {
  return {.x = {.input = rows, .output = rows}, .input_channels = depth, .output_channels = columns};
}

class Products {
 public:
  Products(const Patches& patches, const TensorInfo& weights, Scaling scaling, const Routines& routines);

  const Patches& patches() const { return patches_; }
  const Scaling& scaling() const { return scaling_; }
  int64_t weight_bytes() const { return RoundUp(patches_.window.output_channels, routines_.lanes) * channel_bytes_; }
  int64_t panel_row_bytes() const { return patches_.stride() * (patches_.type == DataType::kFloat32 ? 4 : 2); }
  int64_t panel_bytes(int64_t rows) const { return reads_in_place() ? 0 : rows * panel_row_bytes(); }
  // Codes stay bytes in memory, and a block of them is widened just before it is used.
  int64_t widened_bytes() const { return IsCodeType(weight_type_) ? patches_.words() * routines_.block() * 4 : 0; }

  // In multiply-adds. Fetching a weight, and widening it, takes as long as a few rows more.
  int64_t Work(int64_t rows) const { return (rows + 2) * patches_.depth() * patches_.window.output_channels; }

  // Returns the panel. If the patches are pointwise, `input` is that of pixel `first`. With `is_there`, an earlier call
  // has filled the scratch.
  const std::byte* Gather(const std::byte* input, int64_t first, int64_t count, std::byte* scratch,
                          bool is_there) const;
  // The block at `channel`.
  void Multiply(const std::byte* panel, int64_t rows, const std::byte* weights, int64_t channel, const Results& results,
                std::byte* widened) const;

  // All but `operations` and `run`, for so many pixels.
  TiledLayer Tiled(int64_t rows) const;
  void Run(const TileCall& call, const std::byte* weights, int64_t most_rows) const;

 private:
  bool reads_in_place() const { return patches_.type == DataType::kFloat32 && patches_.is_pointwise(); }
  int64_t spare_bytes(int64_t rows) const;

  Patches patches_;
  DataType weight_type_;
  int32_t weight_zero_point_;
  int64_t channel_bytes_;  // Of the packed weights.
  Scaling scaling_;
  const Routines& routines_;
};

// Those of a CONV_2D or a FULLY_CONNECTED, with `fold` neighbouring pixels as the channels of a wider filter.
struct ConvolutionWeights {
  Products products;
  Bytes packed;

  static Result<ConvolutionWeights> Of(const NodeView& node, const Target& target, int64_t fold = 1);
};

}  // namespace allot::kernels::simd
