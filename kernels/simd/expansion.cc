// A convolution and the depthwise one after it, as in MobileNet. One block of channels at a time, the first writes a
// band of rows, which the second reads from the first cache. The tensor between them, often a network's largest, never
// exists.
#include <cstring>

#include "kernels/simd/depthwise.h"
#include "kernels/simd/layers.h"
#include "kernels/simd/products.h"

namespace allot::kernels::simd {
namespace {

// Of the depthwise convolution's output.
int64_t RowsAtATime(const ops::Window2d& window, int64_t panel_row_bytes, int64_t block) {
  constexpr int64_t kBandFloats = 6400;
  constexpr int64_t kPanelBytes = 208 << 10;
  const ops::WindowAxis& y = window.y;
  const int64_t pixels = std::min(kBandFloats / block, kPanelBytes / panel_row_bytes);
  if (y.input * window.x.input <= pixels) return y.output;
  return std::clamp(std::max(pixels / window.x.input, 2 * (y.span() - y.stride + 1)) / y.stride, int64_t{1}, y.output);
}

class Expansion {
 public:
  Expansion(ConvolutionWeights weights, Epilogue between, Depthwise depthwise, int32_t zero_point,
            const Routines& routines)
      : weights_(std::move(weights)),
        between_(std::move(between)),
        depthwise_(std::move(depthwise)),
        zero_point_(zero_point),
        routines_(routines) {
    const ops::Window2d& w = depthwise_.window();
    most_rows_ = RowsAtATime(w, weights_.products.panel_row_bytes(), routines.block());
    shared_rows_ = most_rows_ < w.y.output ? std::max<int64_t>(w.y.span() - w.y.stride, 0) : 0;
    const int64_t pixels = depthwise_.MostInputRows(most_rows_) * w.x.input;
    panel_ = scratch_.Add(weights_.products.panel_bytes(pixels));
    widened_ = scratch_.Add(weights_.products.widened_bytes());
    band_ = scratch_.Add(pixels * routines.block() * 4);
    codes_ = scratch_.Add(pixels * routines.block());
    carried_ = scratch_.Add(shared_rows_ * w.x.input * RoundUp(w.input_channels, routines.lanes) * 4);
  }

  TiledLayer Tiled() const {
    TiledLayer layer = depthwise_.Tiled(most_rows_);
    layer.least_rows = std::min(most_rows_, most_rows_ < layer.rows ? shared_rows_ + 1 : layer.rows);
    layer.scratch_bytes = scratch_.bytes();
    return layer;
  }

  void operator()(const TileCall& call) const {
    const ops::Window2d& w = depthwise_.window();
    const Tile& tile = call.tile;
    const int64_t y = tile.first_row % w.y.output;
    const int64_t next_y = y + tile.rows();
    const Depthwise::Rows rows = depthwise_.InputRows(y, next_y);

    // The rows that it shares with the tile before are carried over, if this thread did that one.
    const auto shared_before = [&](int64_t row) {
      return std::clamp<int64_t>(depthwise_.InputRows(row - 1, row).end - depthwise_.InputRows(row, row + 1).first, 0,
                                 shared_rows_);
    };
    const bool has_all_channels = tile.channels() == w.input_channels;
    const int64_t taken = has_all_channels && y > 0 && call.previous.end_row == tile.first_row ? shared_before(y) : 0;
    const int64_t left = has_all_channels && next_y < w.y.output ? shared_before(next_y) : 0;

    const int64_t first = (tile.first_row / w.y.output * w.y.input + rows.first + taken) * w.x.input;
    const int64_t count = (rows.end - rows.first - taken) * w.x.input;
    const Patches& patches = weights_.products.patches();
    const std::byte* input =
        call.input + (patches.is_pointwise() ? first * patches.depth() * ElementSize(patches.type) : 0);
    const std::byte* panel =
        weights_.products.Gather(input, first, count, call.scratch + panel_, tile.has_rows_of(call.previous));

    auto* band = reinterpret_cast<float*>(call.scratch + band_);
    for (int64_t channel = tile.first_channel; channel < tile.end_channel; channel += routines_.block()) {
      const int64_t width = std::min(routines_.block(), tile.end_channel - channel);
      const int64_t stride = RoundUp(width, routines_.lanes);
      const int64_t row_size = w.x.input * stride;
      float* carried = reinterpret_cast<float*>(call.scratch + carried_) + channel * shared_rows_ * w.x.input;
      std::copy_n(carried, taken * row_size, band);
      Fill(call, panel, {first, first + count, channel, channel + width}, band + taken * row_size);
      std::copy_n(band + (rows.end - rows.first - left) * row_size, left * row_size, carried);
      depthwise_.Run(call, channel, band, stride, nullptr);
    }
  }

 private:
  // Computes one block of the tensor between the layers, as whole vectors of float32 less its zero point.
  void Fill(const TileCall& call, const std::byte* panel, const Tile& block, float* to) const {
    const Products& products = weights_.products;
    const int64_t width = RoundUp(block.channels(), routines_.lanes);
    Results results =
        products.scaling().At(block.first_channel, width, reinterpret_cast<std::byte*>(to), width, routines_);
    const DataType type = results.type;
    const bool needs_codes = IsCodeType(type) && !between_.empty();
    alignas(kAlignment) std::array<float, kBlockVectors * kMostLanes> biases;
    if (needs_codes) {
      results.data = call.scratch + codes_;
    } else if (IsCodeType(type)) {
      const auto zero = static_cast<float>(zero_point_);
      for (int64_t i = 0; i < width; ++i) biases[i] = results.biases[i] - zero;
      results.type = DataType::kFloat32;
      results.biases = biases.data();
      results.range = {results.range.min - zero, results.range.max - zero};
    }
    products.Multiply(panel, block.rows(), weights_.packed.data(), block.first_channel, results,
                      call.scratch + widened_);
    between_.Run(block, results.data, results.data, results.stride, call.buffers);
    if (needs_codes)
      routines_.to_reals({type, results.data, results.stride, block.rows(), results.vectors, zero_point_}, to);
  }

  ConvolutionWeights weights_;
  Epilogue between_;
  Depthwise depthwise_;
  int32_t zero_point_;  // Of the depthwise convolution's input.
  const Routines& routines_;
  int64_t most_rows_ = 0;
  int64_t shared_rows_ = 0;  // Of the band, between neighbouring tiles.
  ScratchParts scratch_;
  size_t panel_ = 0, widened_ = 0, band_ = 0, codes_ = 0, carried_ = 0;
};

}  // namespace

Result<TiledLayer> PrepareExpansion(const NodeView& convolution, Epilogue between, const NodeView& depthwise,
                                    const Target& target) {
  ALLOT_ASSIGN(ConvolutionWeights weights, ConvolutionWeights::Of(convolution, target));
  ALLOT_ASSIGN(Depthwise second, Depthwise::Of(depthwise, target));
  const double operations =
      EstimateWork(convolution).operations + between.cost() * static_cast<double>(depthwise.input().element_count());
  Expansion expansion(std::move(weights), std::move(between), std::move(second), ZeroPointOf(depthwise.input()),
                      target.routines);
  TiledLayer layer = expansion.Tiled();
  layer.operations += operations;
  layer.run = std::move(expansion);
  return layer;
}

}  // namespace allot::kernels::simd
