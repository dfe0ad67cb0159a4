#include "kernels/simd/depthwise.h"

#include "core/ops/convolution.h"
#include "kernels/simd/layers.h"

namespace allot::kernels::simd {
namespace {

Status Pack(const NodeView& node, const Scaling& scaling, const Routines& routines, float* packed) {
  ALLOT_ASSIGN(const ScaledWeights weights, ScaledWeights::Of(node, scaling));
  const Shape& shape = node.input(1).shape;
  const int64_t taps = shape[1] * shape[2];
  for (int64_t first = 0; first < shape[3]; first += routines.block()) {
    const int64_t count = std::min(routines.block(), shape[3] - first);
    for (int64_t i = 0; i < count; ++i)
      weights.Read(first + i, first + i, shape[3], taps, packed + first * taps + i, RoundUp(count, routines.lanes));
  }
  return {};
}

// As many as keep the band in the first cache, but enough that the rows which two bands share are a small part.
int64_t BandRows(const ops::WindowAxis& y, int64_t row_bytes) {
  constexpr int64_t kBandBytes = 24 << 10;
  const int64_t fitting = (kBandBytes / row_bytes - y.span()) / y.stride + 1;
  return std::min(y.output, std::max({int64_t{1}, fitting, 3 * (y.span() - y.stride) / y.stride}));
}

}  // namespace

Depthwise::Depthwise(const ops::Window2d& window, Scaling scaling, Bytes weights, const Routines& routines)
    : window_(window),
      scaling_(std::move(scaling)),
      weights_(std::move(weights)),
      inside_(window.x.filter * window.x.output),
      routines_(routines) {
  const ops::WindowAxis& axis = window.x;
  for (int64_t tap = 0; tap < axis.filter; ++tap) {
    unsigned bits = 0;
    for (int64_t x = axis.output - 1; x >= 0; --x) {
      const int64_t column = axis.origin(x) + tap * axis.dilation;
      bits = bits << 1 | (column >= 0 && column < axis.input ? 1 : 0);
      inside_[tap * axis.output + x] = static_cast<uint8_t>(bits);
    }
  }
}

Result<Depthwise> Depthwise::Of(const NodeView& node, const Target& target) {
  const ops::Window2d window = ops::DepthwiseWindow(node);
  ALLOT_ASSIGN(Scaling scaling, Scaling::Of(node, node.attrs<ops::ConvAttrs>().activation));
  ALLOT_ASSIGN(Buffer weights, Buffer::Allocate(window.y.filter * window.x.filter * scaling.biases.size()));
  ALLOT_TRY(Pack(node, scaling, target.routines, weights.as<float>().data()));
  return Depthwise(window, std::move(scaling), Bytes(std::move(weights)), target.routines);
}

Depthwise::Rows Depthwise::InputRows(int64_t first, int64_t end) const {
  const ops::WindowAxis& y = window_.y;
  return {std::clamp<int64_t>(y.origin(first), 0, y.input),
          std::clamp<int64_t>(y.origin(end - 1) + y.span(), 0, y.input)};
}

TiledLayer Depthwise::Tiled(int64_t most_rows) const {
  constexpr double kCostOverDense = 3;
  const ops::Window2d& w = window_;
  return {.groups = w.batch,
          .rows = w.y.output,
          .most_rows = most_rows,
          .pixels_in_row = w.x.output,
          .channels = w.output_channels,
          .type = scaling_.type,
          .splits_channels = true,
          .operations = kCostOverDense * static_cast<double>(ElementCount(w.output_shape()) * w.y.filter * w.x.filter)};
}

void Depthwise::Run(const TileCall& call, int64_t channel, const float* source, int64_t source_stride,
                    std::byte* spare) const {
  const int64_t first = call.tile.first_row % window_.y.output;
  const int64_t end = first + call.tile.rows();
  const int64_t width = std::min(routines_.block(), window_.output_channels - channel);
  const float* weights = &weights_.as<float>()[channel * window_.y.filter * window_.x.filter];
  WriteBlock(scaling_.At(channel, width, call.output + channel * ElementSize(scaling_.type), window_.output_channels,
                         routines_),
             call.tile.rows() * window_.x.output, routines_, spare, [&](const Results& results) {
               routines_.convolve_depthwise({&window_, inside_.data(), source, InputRows(first, end).first,
                                             source_stride, first, end, weights, results});
             });
}

Result<TiledLayer> PrepareDepthwise(const NodeView& node, const Target& target) {
  ALLOT_ASSIGN(const Depthwise depthwise, Depthwise::Of(node, target));
  const Routines& routines = target.routines;
  const ops::Window2d w = depthwise.window();
  const int64_t pixel_bytes = routines.block() * int64_t{sizeof(float)};
  TiledLayer layer = depthwise.Tiled(BandRows(w.y, w.x.input * pixel_bytes));
  // Split as the convolutions around it are, so that a thread finds its input in its own cache.
  layer.least_rows =
      w.y.output * w.x.output < w.output_channels ? layer.most_rows : std::min<int64_t>(layer.most_rows, 2);

  // Codes are turned into a band of float32 first. So are pixels that would all compete for a few sets of the cache.
  const bool in_place = layer.type == DataType::kFloat32 && w.input_channels * w.x.stride % 256 != 0;
  ScratchParts scratch;
  const size_t band = scratch.Add(in_place ? 0 : depthwise.MostInputRows(layer.most_rows) * w.x.input * pixel_bytes);
  const size_t spare =
      scratch.Add(routines.can_store(w.output_channels) ? 0 : layer.most_rows * w.x.output * pixel_bytes);
  layer.scratch_bytes = scratch.bytes();
  layer.run = [=, &routines, type = layer.type, zero_point = ZeroPointOf(node.input())](const TileCall& call) {
    const int64_t y = call.tile.first_row % w.y.output;
    const Depthwise::Rows rows = depthwise.InputRows(y, y + call.tile.rows());
    const int64_t start = (call.tile.first_row / w.y.output * w.y.input + rows.first) * w.x.input * w.input_channels;
    for (int64_t channel = call.tile.first_channel; channel < call.tile.end_channel; channel += routines.block()) {
      const std::byte* from = call.input + (start + channel) * ElementSize(type);
      if (in_place) {
        depthwise.Run(call, channel, reinterpret_cast<const float*>(from), w.input_channels, call.scratch + spare);
        continue;
      }
      const int64_t vectors = w.input_channels - channel > routines.lanes ? 2 : 1;
      auto* reals = reinterpret_cast<float*>(call.scratch + band);
      routines.to_reals({type, from, w.input_channels, (rows.end - rows.first) * w.x.input, vectors, zero_point},
                        reals);
      depthwise.Run(call, channel, reals, vectors * routines.lanes, call.scratch + spare);
    }
  };
  return layer;
}

}  // namespace allot::kernels::simd
