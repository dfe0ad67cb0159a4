#include "core/ops/convolution.h"

#include <algorithm>

#include "core/ops/matrix.h"
#include "delegates/opencl/ops/lowerings.h"
#include "kernels/portable/requantization.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kFile = {
    "convolution.cl",
#include "delegates/opencl/ops/convolution.cl.inc"
};

// A convolution or a fully connected layer, as far as packing and launching tell them apart.
struct Layer {
  ops::Window2d window;
  ops::Activation activation;
  int64_t groups = 1;          // Each starts a new block of output channels.
  bool channels_last = false;  // The weights are [terms, output channels], and not the other way round.

  int64_t group_channels() const { return window.output_channels / groups; }
  int64_t block_count() const { return groups * VectorCount(group_channels()); }
  int64_t tile_count() const { return window.batch * window.y.output * DivideUp(window.x.output, kTilePixels); }
};

// Calls visit(channel, block, lane) for each output channel.
template <typename Visit>
void ForEachChannel(const Layer& layer, Visit visit) {
  for (int64_t channel = 0; channel < layer.window.output_channels; ++channel) {
    const int64_t group = channel / layer.group_channels();
    const int64_t in_group = channel % layer.group_channels();
    visit(channel, group * VectorCount(layer.group_channels()) + in_group / kLanes, in_group % kLanes);
  }
}

// What convolution.cl reads beside the input.
struct PackedLayer {
  Table weights;
  Table biases;
  Table multipliers;
  Table padding;
};

Table PackMultipliers(const NodeView& node, const Layer& layer) {
  struct Multipliers {
    int32_t mantissa[kLanes];
    int32_t exponent[kLanes];
  };
  const kernels::SumsToCodes to_codes(node.input(0), node.input(1), node.output(), layer.activation);
  std::vector<Multipliers> packed(layer.block_count());
  ForEachChannel(layer, [&](int64_t channel, int64_t block, int64_t lane) {
    packed[block].mantissa[lane] = to_codes.multipliers[channel].mantissa;
    packed[block].exponent[lane] = to_codes.multipliers[channel].exponent;
  });
  return Table(std::move(packed));
}

template <typename Element>
PackedLayer PackAs(const NodeView& node, const Layer& layer, const Bytes& weight_values, const Bytes& bias_values) {
  constexpr bool kIsQuantized = std::is_integral_v<Element>;
  using Weight = std::conditional_t<kIsQuantized, int16_t, float>;
  using Bias = std::conditional_t<kIsQuantized, uint32_t, float>;  // Unsigned, to wrap around as the sums do.

  const std::span weights = weight_values.as<Element>();
  const std::span biases = bias_values.as<Bias>();
  const int64_t channels = layer.window.output_channels;
  const int64_t terms = std::ssize(weights) / channels;
  const int zero_point = ToAffine(node.input()).zero_point;
  const int weight_zero_point = ToAffine(node.input(1)).zero_point;

  std::vector<Weight> packed_weights(layer.block_count() * terms * kLanes);
  std::vector<Bias> packed_biases(layer.block_count() * kLanes);
  ForEachChannel(layer, [&](int64_t channel, int64_t block, int64_t lane) {
    Bias bias = biases.empty() ? 0 : biases[channel];
    for (int64_t term = 0; term < terms; ++term) {
      Weight weight = weights[layer.channels_last ? term * channels + channel : channel * terms + term];
      if constexpr (kIsQuantized) {
        weight = static_cast<Weight>(weight - weight_zero_point);
        bias -= zero_point * weight;
      }
      packed_weights[(block * terms + term) * kLanes + lane] = weight;
    }
    packed_biases[block * kLanes + lane] = bias;
  });

  const int64_t padding_length = std::max<int64_t>(layer.window.input_channels, kLanes);
  return {.weights = Table(std::move(packed_weights)),
          .biases = Table(std::move(packed_biases)),
          .multipliers = kIsQuantized ? PackMultipliers(node, layer) : Table(),
          .padding = Table(std::vector<Element>(padding_length, static_cast<Element>(zero_point)))};
}

Result<PackedLayer> Pack(const NodeView& node, const Layer& layer) {
  ALLOT_ASSIGN(const Bytes weights, node.input(1).Values());
  ALLOT_ASSIGN(const Bytes biases, node.has_input(2) ? node.input(2).Values() : Bytes());
  if (node.input().type == DataType::kInt8) return PackAs<int8_t>(node, layer, weights, biases);
  if (node.input().type == DataType::kUInt8) return PackAs<uint8_t>(node, layer, weights, biases);
  return PackAs<float>(node, layer, weights, biases);
}

// With the arguments that both kernels take.
Result<Launch> LaunchLayer(const NodeView& node, const Layer& layer, const char* kernel) {
  ALLOT_ASSIGN(const PackedLayer packed, Pack(node, layer));
  return Launch{
      {kFile, node.input().type},
      kernel,
      layer.block_count() * layer.tile_count(),
      {Input(node), Output(node), Value(ToWindow(layer.window)), packed.weights, packed.biases, packed.multipliers,
       packed.padding, Value(ToAffine(node.output()).zero_point), Value(ToBounds(layer.activation, node.output()))}};
}

Result<Launches> Convolve(const NodeView& node, const Layer& layer) {
  ALLOT_ASSIGN(Launch launch, LaunchLayer(node, layer, "convolve"));
  launch.arguments.emplace_back(Value(static_cast<int>(layer.groups)));
  return Launches{std::move(launch)};
}

// A 1x1 filter over one long row, in which only the last tile can be short.
ops::Window2d PointwiseWindow(int64_t pixels, int64_t input_channels, int64_t output_channels) {
  return {
      .x = {.input = pixels, .output = pixels}, .input_channels = input_channels, .output_channels = output_channels};
}

bool IsPointwise(const ops::WindowAxis& axis) { return axis.filter == 1 && axis.stride == 1; }

}  // namespace

Result<Launches> LowerConv(const NodeView& node) {
  ops::Window2d window = ops::ConvWindow(node);
  if (IsPointwise(window.y) && IsPointwise(window.x)) {
    window = PointwiseWindow(ElementCount(node.output().shape, 0, 3), window.input_channels, window.output_channels);
  }
  return Convolve(node, {window, node.attrs<ops::ConvAttrs>().activation, ops::ConvGroups(node)});
}

Result<Launches> LowerDepthwiseConv(const NodeView& node) {
  Layer layer{.window = ops::DepthwiseWindow(node),
              .activation = node.attrs<ops::ConvAttrs>().activation,
              .channels_last = true};
  if (layer.window.output_channels == layer.window.input_channels) {
    ALLOT_ASSIGN(Launch launch, LaunchLayer(node, layer, "convolve_depthwise"));
    return Launches{std::move(launch)};
  }
  // With a multiplier, it is a convolution in which each input channel is a group.
  layer.groups = layer.window.input_channels;
  return Convolve(node, layer);
}

Result<Launches> LowerFullyConnected(const NodeView& node) {
  const int64_t units = node.input(1).shape[0];
  const int64_t depth = node.input(1).shape[1];
  return Convolve(node, {PointwiseWindow(node.input().element_count() / depth, depth, units),
                         node.attrs<ops::FullyConnectedAttrs>().activation});
}

}  // namespace allot::opencl
