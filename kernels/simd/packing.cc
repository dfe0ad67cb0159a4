#include "kernels/simd/packing.h"

#include <bit>

#include "core/cache_file.h"
#include "core/error.h"
#include "core/ops/weighted.h"

namespace allot::kernels::simd {
namespace {

double BiasAt(const Tensor& bias, const Bytes& values, int64_t channel) {
  if (bias.type == DataType::kFloat32) return values.as<float>()[channel];
  return bias.type == DataType::kInt32 ? values.as<int32_t>()[channel]
                                       : static_cast<double>(values.as<int64_t>()[channel]);
}

// LiteRT rounds twice, which pushes a result away from zero by half a step of the first rounding. Where a ReLU leaves
// only positive results that is a constant, and with it hardly a code differs.
double DoubleRoundingDrift(double scale) {
  constexpr uint64_t kExponentBits = uint64_t{0x7FF} << 52;
  return scale < 0.5 ? std::bit_cast<double>(std::bit_cast<uint64_t>(scale) & kExponentBits) : 0;
}

// All that the packed weights follow from. A change of any layout needs a new version.
std::string KeyOf(const NodeView& node, const Bytes& values, const Scaling& scaling, const std::string& layout) {
  constexpr int kLayoutVersion = 1;
  const Tensor& weights = node.input(1);
  const std::string facts =
      fmt::format("{} {} {} {} {} {} {} {}", kLayoutVersion, layout, Name(node.input().type), Name(weights.type),
                  ToString(weights.shape), Fingerprint(values.span()), Fingerprint(scaling.scales.span()),
                  Fingerprint(std::as_bytes(std::span(weights.quantization.zero_points))));
  return Fingerprint(facts);
}

// A word of weights is `InWord` elements of one channel.
template <typename T, int64_t InWord>
void PackAs(const Matrix& matrix, const T* values, T zero, const Routines& routines, T* packed) {
  const auto [elements, channels, depth, channel_step, depth_step] = matrix;
  for (int64_t first = 0; first < channels; first += routines.block()) {
    const int64_t count = std::min(routines.block(), channels - first);
    const int64_t width = RoundUp(count, routines.lanes);
    const int64_t whole = depth / InWord * InWord;
    const T* from = values + first * channel_step;
    if (count < width || whole < depth) std::fill_n(packed, RoundUp(depth, InWord) * width, zero);
    if (depth_step == 1) {
      constexpr int64_t kWordBytes = InWord * sizeof(T);
      routines.transpose({kWordBytes, reinterpret_cast<const std::byte*>(from), channel_step * int64_t{sizeof(T)},
                          count, whole / InWord, reinterpret_cast<std::byte*>(packed), width * kWordBytes});
    } else {
      for (int64_t k = 0; k < whole; k += InWord) {
        const T* __restrict row = from + k * depth_step;
        T* __restrict to = packed + k * width;
        for (int64_t i = 0; i < count; ++i) {
          for (int64_t j = 0; j < InWord; ++j) to[i * InWord + j] = row[j * depth_step + i];
        }
      }
    }
    for (int64_t i = 0; i < count && whole < depth; ++i)
      packed[whole * width + i * InWord] = from[i * channel_step + whole * depth_step];
    packed += RoundUp(depth, InWord) * width;
  }
}

}  // namespace

Result<Scaling> Scaling::Of(const NodeView& node, ops::Activation activation, int64_t fold) {
  const Tensor& output = node.output();
  const Tensor& weights = node.input(1);
  const int64_t channels = output.shape.back();
  Scaling scaling = {.type = output.type, .range = ops::ClampRange(activation)};
  if (IsCodeType(output.type)) {
    const Range<int32_t> codes = ops::ClampCodes(activation, output);
    scaling.range = {static_cast<float>(codes.min), static_cast<float>(codes.max)};
  }
  ALLOT_ASSIGN(Buffer scales, Buffer::Allocate(RoundUp(channels * fold, kMostLanes) * sizeof(float)));
  ALLOT_ASSIGN(Buffer biases, Buffer::Allocate(scales.size()));
  const Tensor* bias = ops::BiasOf(node);
  ALLOT_ASSIGN(const Bytes stored, bias ? bias->Values() : Bytes());
  const bool is_positive = scaling.range.min == static_cast<float>(output.quantization.zero_point());
  for (int64_t i = 0; i < channels * fold; ++i) {
    const int64_t channel = i < channels ? i : i % channels;
    double scale = IsCodeType(weights.type) ? weights.quantization.scale(channel) : 1;
    double offset = bias ? BiasAt(*bias, stored, channel) : 0;
    if (IsCodeType(output.type)) {
      scale *= double{node.input().quantization.scale()} / output.quantization.scale();
      offset = offset * scale + output.quantization.zero_point();
      if (is_positive && ElementSize(output.type) == 1) offset += DoubleRoundingDrift(scale);
    }
    scales.as<float>()[i] = static_cast<float>(scale);
    biases.as<float>()[i] = static_cast<float>(offset);
  }
  scaling.scales = Bytes(std::move(scales));
  scaling.biases = Bytes(std::move(biases));
  return scaling;
}

Result<ScaledWeights> ScaledWeights::Of(const NodeView& node, const Scaling& scaling) {
  ALLOT_ASSIGN(Bytes values, node.input(1).Values());
  return ScaledWeights(node.input(1), std::move(values), scaling);
}

void ScaledWeights::Read(int64_t channel, int64_t first, int64_t step, int64_t count, float* to,
                         int64_t to_step) const {
  const float scale = scaling_.scales.as<float>()[channel];
  const auto zero_point = static_cast<float>(IsCodeType(tensor_.type) ? tensor_.quantization.zero_point(channel) : 0);
  const auto read = [&](auto values) {
    for (int64_t i = 0; i < count; ++i)
      to[i * to_step] = (static_cast<float>(values[first + i * step]) - zero_point) * scale;
  };
  if (tensor_.type == DataType::kFloat32) return read(values_.as<float>());
  return tensor_.type == DataType::kInt8 ? read(values_.as<int8_t>()) : read(values_.as<uint8_t>());
}

void PackMatrix(const Matrix& matrix, bool in_pairs, const std::byte* values, const Routines& routines,
                std::byte* packed) {
  if (matrix.elements.type == DataType::kFloat32)
    return PackAs<float, 1>(matrix, reinterpret_cast<const float*>(values), 0, routines,
                            reinterpret_cast<float*>(packed));
  const auto zero = static_cast<std::byte>(matrix.elements.quantization.zero_point());
  (in_pairs ? PackAs<std::byte, 2> : PackAs<std::byte, 1>)(matrix, values, zero, routines, packed);
}

Result<Bytes> PackedWeights(const NodeView& node, const Scaling& scaling, std::string_view layout, size_t bytes,
                            const Target& target, const std::function<Status(std::byte*)>& pack) {
  constexpr size_t kWorthALook = 32 << 10;
  const auto make = [&]() -> Result<Bytes> {
    ALLOT_ASSIGN(Buffer buffer, Buffer::Allocate(bytes));
    ALLOT_TRY(pack(buffer.data()));
    return Bytes(std::move(buffer));
  };
  if (!target.cache || bytes < kWorthALook) return make();
  ALLOT_ASSIGN(const Bytes values, node.input(1).Values());
  return target.cache->Get(KeyOf(node, values, scaling, fmt::format("{} {}", layout, target.routines.lanes)), bytes,
                           make);
}

}  // namespace allot::kernels::simd
