#include "core/ops/convolution.h"

#include <cstring>

#include "core/ops/matrix.h"
#include "kernels/portable/conversion.h"
#include "kernels/simd/layers.h"
#include "kernels/simd/products.h"

namespace allot::kernels::simd {
namespace {

ops::Window2d WindowOf(const NodeView& node) {
  if (node.type() == "CONV_2D") return ops::ConvWindow(node);
  const Shape& weights = node.input(1).shape;
  return RowsOfPixels(node.output().element_count() / std::max<int64_t>(weights[0], 1), weights[1], weights[0]);
}

ops::Activation ActivationOf(const NodeView& node) {
  return node.type() == "CONV_2D" ? node.attrs<ops::ConvAttrs>().activation
                                  : node.attrs<ops::FullyConnectedAttrs>().activation;
}

// With so few channels that most lanes would idle, neighbouring pixels can be the channels of a wider filter.
int64_t ChooseFold(const ops::Window2d& window, const Routines& routines) {
  const ops::WindowAxis& x = window.x;
  const int64_t channels = std::max<int64_t>(window.output_channels, 1);
  if (channels > kMostFoldedChannels || x.filter == 1 || x.dilation != 1) return 1;
  const auto pixel_cost = [&](int64_t fold) {
    // Two vectors of channels take only a third longer than one, which waits for its loads.
    const int64_t tap_cost = fold * channels > routines.lanes ? 4 : 3;
    return static_cast<double>(tap_cost * (x.filter + (fold - 1) * x.stride)) / static_cast<double>(fold);
  };
  int64_t best = 1;
  for (const int64_t fold : {routines.lanes / channels, routines.block() / channels}) {
    if (fold > 1 && fold <= x.output && pixel_cost(fold) < pixel_cost(best)) best = fold;
  }
  return best;
}

ops::Window2d Folded(ops::Window2d window, int64_t fold) {
  window.x.filter += (fold - 1) * window.x.stride;
  window.x.stride *= fold;
  window.x.output = DivideUp(window.x.output, fold);
  window.output_channels *= fold;
  return window;
}

// The filter once for each folded pixel, moved along by the stride, with real zeros around it.
Result<Bytes> FoldedFilter(const Bytes& filter, const TensorInfo& elements, const ops::Window2d& window, int64_t fold) {
  const size_t tap_bytes = window.input_channels * ElementSize(elements.type);
  const int64_t rows = window.output_channels * window.y.filter;
  const int64_t wider = Folded(window, fold).x.filter;
  ALLOT_ASSIGN(Buffer folded, Buffer::Allocate(fold * rows * wider * tap_bytes));
  if (IsCodeType(elements.type)) std::memset(folded.data(), elements.quantization.zero_point(), folded.size());
  for (int64_t pixel = 0; pixel < fold; ++pixel) {
    for (int64_t row = 0; row < rows; ++row) {
      std::memcpy(folded.data() + ((pixel * rows + row) * wider + pixel * window.x.stride) * tap_bytes,
                  filter.data() + row * window.x.filter * tap_bytes, window.x.filter * tap_bytes);
    }
  }
  return Bytes(std::move(folded));
}

// The last pixel of each of the window's rows may stand for more than the output has left.
void Unfold(const ops::Window2d& window, int64_t row_size, int64_t element, const Tile& tile, const std::byte* results,
            int64_t stride, std::byte* output) {
  const int64_t pixel_bytes = window.output_channels * element;
  for (int64_t row = tile.first_row, count = 0; row < tile.end_row; row += count, results += count * stride * element) {
    const int64_t x = row % window.x.output;
    const bool is_last = x + 1 == window.x.output;
    count = is_last ? 1 : std::min(tile.end_row - row, window.x.output - 1 - x);
    CopyRows(results, stride * element, output + row / window.x.output * row_size * element + x * pixel_bytes,
             pixel_bytes, count, is_last ? row_size * element - x * pixel_bytes : pixel_bytes);
  }
}

}  // namespace

Result<ConvolutionWeights> ConvolutionWeights::Of(const NodeView& node, const Target& target, int64_t fold) {
  const Tensor& stored = node.input(1);
  const ops::Window2d window = WindowOf(node);
  ALLOT_ASSIGN(Scaling scaling, Scaling::Of(node, ActivationOf(node), fold));
  // Dynamic-range weights stay codes if a scale for each channel is all that they need.
  const bool decodes =
      node.precision() == Precision::kDynamicRange &&
      (stored.type != DataType::kInt8 || std::ranges::any_of(stored.quantization.zero_points, std::identity()));
  const TensorInfo elements = decodes ? TensorInfo() : TensorInfo(stored);
  const Products products({Folded(window, fold), node.input().type, ZeroPointOf(node.input())}, elements, scaling,
                          target.routines);
  const auto pack = [&](std::byte* to) -> Status {
    ALLOT_ASSIGN(Bytes filter, decodes ? FloatValues(stored) : stored.Values());
    if (fold > 1) {
      ALLOT_ASSIGN(filter, FoldedFilter(filter, elements, window, fold));
    }
    const int64_t depth = products.patches().depth();
    PackMatrix({elements, window.output_channels * fold, depth, depth}, IsCodeType(scaling.type), filter.data(),
               target.routines, to);
    return {};
  };
  const std::string layout = fmt::format("matrix {} {}", fold, window.x.stride);
  ALLOT_ASSIGN(Bytes packed, PackedWeights(node, scaling, layout, products.weight_bytes(), target, pack));
  return ConvolutionWeights{products, std::move(packed)};
}

LayerWork WorkOfConvolution(const NodeView& node, const Routines& routines) {
  const ops::Window2d plain = WindowOf(node);
  const Patches patches = {Folded(plain, ChooseFold(plain, routines)), node.input().type};
  const ops::Window2d& w = patches.window;
  const auto pixels = static_cast<double>(w.batch * w.y.output * w.x.output);
  const auto depth = static_cast<double>(patches.depth());
  // Fetching the weights takes as long as two more rows, and gathering a row of taps as long as a few more elements.
  constexpr double kStartOfRun = 16;
  const double rows = pixels + 2;
  const double gathered = !patches.is_pointwise()    ? depth + kStartOfRun * static_cast<double>(w.y.filter)
                          : IsCodeType(patches.type) ? depth
                                                     : 0;
  return {false, rows * depth * static_cast<double>(RoundUp(w.output_channels, routines.lanes)), pixels * gathered};
}

Result<TiledLayer> PrepareConvolution(const NodeView& node, const Target& target) {
  const ops::Window2d plain = WindowOf(node);
  const int64_t fold = ChooseFold(plain, target.routines);
  ALLOT_ASSIGN(const ConvolutionWeights weights, ConvolutionWeights::Of(node, target, fold));
  const ops::Window2d window = Folded(plain, fold);
  TiledLayer layer = weights.products.Tiled(window.batch * window.y.output * window.x.output);
  layer.operations = static_cast<double>(weights.products.Work(layer.rows));
  if (fold == 1) {
    layer.run = [weights, rows = layer.most_rows](const TileCall& call) {
      weights.products.Run(call, weights.packed.data(), rows);
    };
    return layer;
  }

  const size_t results = layer.scratch_bytes;
  layer.scratch_bytes += AlignUp(layer.most_rows * layer.row_bytes() + kSlackBytes);
  layer.pixels_in_row = 0;
  layer.run = [=, rows = layer.most_rows, row_size = plain.x.output * plain.output_channels,
               element = static_cast<int64_t>(ElementSize(layer.type))](TileCall call) {
    std::byte* output = std::exchange(call.output, call.scratch + results);
    weights.products.Run(call, weights.packed.data(), rows);
    Unfold(window, row_size, element, call.tile, call.output, window.output_channels, output);
  };
  return layer;
}

}  // namespace allot::kernels::simd
