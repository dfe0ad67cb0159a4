#include <array>

#include "core/error.h"
#include "core/ops/convolution.h"
#include "kernels/simd/layers.h"
#include "kernels/simd/packing.h"

namespace allot::kernels::simd {
namespace {

// From three taps along one axis to their six transforms, for one block of channels.
void TransformTaps(const float* taps, int64_t tap_step, int64_t count, float* points, int64_t point_step) {
  constexpr float kA = Winograd::kNear;
  constexpr float kB = Winograd::kFar;
  constexpr float kNearGain = 1 / (2 * kA * kA * (kA * kA - kB * kB));
  constexpr float kFarGain = 1 / (2 * kB * kB * (kB * kB - kA * kA));
  constexpr float kFactors[Winograd::kInputs][3] = {
      {1 / (kA * kA * kB * kB), 0, 0},
      {kNearGain, kNearGain * kA, kNearGain * kA * kA},
      {kNearGain, -kNearGain * kA, kNearGain * kA * kA},
      {kFarGain, kFarGain * kB, kFarGain * kB * kB},
      {kFarGain, -kFarGain * kB, kFarGain * kB * kB},
      {0, 0, 1},
  };
  for (const auto& factors : kFactors) {
    for (int64_t i = 0; i < count; ++i)
      points[i] = factors[0] * taps[i] + factors[1] * taps[tap_step + i] + factors[2] * taps[2 * tap_step + i];
    points += point_step;
  }
}

Status Pack(const NodeView& node, const Scaling& scaling, const Routines& routines, float* packed) {
  constexpr int kSide = Winograd::kInputs;
  ALLOT_ASSIGN(const ScaledWeights weights, ScaledWeights::Of(node, scaling));
  const int64_t channels = node.output().shape[3];
  const int64_t depth = node.input().shape[3];
  std::vector<float> taps;  // [y][x][input channel][channel of the block], and then the same with y transformed.
  std::vector<float> half_done;
  for (int64_t first = 0; first < channels; first += routines.block()) {
    const int64_t count = std::min(routines.block(), channels - first);
    const int64_t width = RoundUp(count, routines.lanes);
    const int64_t plane = depth * width;
    taps.assign(9 * plane, 0);
    half_done.resize(kSide * 3 * plane);
    for (int64_t i = 0; i < count; ++i) weights.Read(first + i, (first + i) * 9 * depth, 1, 9 * depth, &taps[i], width);
    TransformTaps(taps.data(), 3 * plane, 3 * plane, half_done.data(), 3 * plane);
    float* block = packed + first * Winograd::kPoints * depth;
    for (int y = 0; y < kSide; ++y)
      TransformTaps(&half_done[y * 3 * plane], plane, plane, block + y * kSide * plane, plane);
  }
  return {};
}

}  // namespace

bool SuitsWinograd(const NodeView& node) {
  if (node.type() != "CONV_2D") return false;
  const Winograd layer = {ops::ConvWindow(node)};
  const ops::Window2d& w = layer.window;
  const auto is_plain = [](const ops::WindowAxis& axis) {
    return axis.filter == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  // The transforms cost as much as a few dozen channels. And every square must pay for reading four times the weights,
  // or for a quantized layer, whose products are twice as fast to begin with, eight times.
  const bool quantized = IsCodeType(node.input().type);
  const int64_t least_channels = quantized ? 48 : 16;
  const auto suits = [&](int64_t channels) { return channels >= least_channels && channels % kChannelUnit == 0; };
  return is_plain(w.y) && is_plain(w.x) && suits(w.input_channels) && suits(w.output_channels) &&
         std::min(w.y.output, w.x.output) >= 3 && layer.squares() >= (quantized ? 36 : 12) &&
         node.input().type != DataType::kInt16;
}

LayerWork WorkOfWinograd(const NodeView& node, const Routines& routines) {
  const Winograd layer = {ops::ConvWindow(node)};
  const auto points = static_cast<double>(layer.squares() * Winograd::kPoints);
  const auto inputs = static_cast<double>(layer.window.input_channels);
  const auto outputs = static_cast<double>(RoundUp(layer.window.output_channels, routines.lanes));
  return {true, points * inputs * outputs, points * (inputs + outputs)};
}

Result<TiledLayer> PrepareWinograd(const NodeView& node, const Target& target) {
  constexpr int64_t kTransformedBytes = 256 << 10;
  const ops::Window2d window = ops::ConvWindow(node);
  ALLOT_ASSIGN(const Scaling scaling, Scaling::Of(node, node.attrs<ops::ConvAttrs>().activation));
  const int64_t square_bytes = Winograd::kPoints * window.input_channels * int64_t{sizeof(float)};
  ALLOT_ASSIGN(
      const Bytes weights,
      PackedWeights(node, scaling, "winograd", square_bytes * RoundUp(window.output_channels, target.routines.lanes),
                    target,
                    [&](std::byte* to) { return Pack(node, scaling, target.routines, reinterpret_cast<float*>(to)); }));

  const Winograd layer = {
      .window = window,
      .type = scaling.type,
      .input_zero_point = ZeroPointOf(node.input()),
      .weights = weights.as<float>().data(),
      .biases = scaling.biases.as<float>().data(),
      .range = scaling.range,
      .batch_squares = std::clamp(kTransformedBytes / square_bytes / kTileRows, int64_t{3}, int64_t{6}) * kTileRows};
  const int64_t floats = Winograd::kPoints * (layer.point_stride() + layer.batch_squares * target.routines.block());
  return TiledLayer{
      .rows = layer.squares(),
      .most_rows = layer.batch_squares,
      .least_rows = 3 * kTileRows,
      .row_unit = kTileRows,
      .pixels_in_row = 0,
      .channels = window.output_channels,
      .type = layer.type,
      .splits_channels = true,
      .operations = EstimateWork(node).operations / 3,
      .scratch_bytes = floats * sizeof(float),
      .run = [layer, owners = std::pair(weights, scaling), &routines = target.routines](const TileCall& call) {
        auto* scratch = reinterpret_cast<float*>(call.scratch);
        if (!call.tile.has_rows_of(call.previous)) routines.transform_squares(layer, call.tile, call.input, scratch);
        routines.multiply_squares(layer, call.tile, call.output, scratch);
      }};
}

}  // namespace allot::kernels::simd
