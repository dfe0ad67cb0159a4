#include "delegates/opencl/ops/packing.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/error.h"
#include "core/half.h"
#include "core/operator.h"
#include "core/ops/weighted.h"
#include "delegates/opencl/ops/copy.h"
#include "kernels/portable/conversion.h"
#include "kernels/portable/requantization.h"

namespace allot::opencl {
namespace {

using enum DataType;

constexpr int kWeightsSlot = 0;

// The vectors of a Block in layer.cl.
enum BlockField { kBias, kZeroPoint, kScale, kMantissa, kExponent, kFieldCount };

// Weights as [sets, blocks, terms / run, lanes, run].
struct Blocking {
  WeightLayout layout;
  int64_t lanes;
  int64_t run;

  int64_t blocks() const { return DivideUp(layout.columns.count, lanes); }
  int64_t block_size() const { return layout.terms.count * lanes; }
  int64_t size() const { return layout.sets.count * blocks() * block_size(); }

  // The copies that pack: of the whole blocks, and of the one after them.
  std::vector<Region> Regions() const {
    const WeightLayout::Axis columns = layout.columns;
    const WeightLayout::Axis terms = layout.terms;
    std::vector<Region> regions;
    const auto add = [&](int64_t first_block, int64_t block_count, int64_t lane_count) {
      if (block_count * lane_count == 0) return;
      regions.push_back({.from = first_block * lanes * columns.stride,
                         .to = first_block * block_size(),
                         .loops = Region::Box({layout.sets.count, block_count, terms.count / run, lane_count, run},
                                              {layout.sets.stride, lanes * columns.stride, run * terms.stride,
                                               columns.stride, terms.stride},
                                              {blocks() * block_size(), block_size(), lanes * run, run, 1})});
    };
    add(0, columns.count / lanes, lanes);
    add(columns.count / lanes, 1, columns.count % lanes);
    return regions;
  }
};

template <typename To, typename From, typename Convert = std::identity>
Table PackValues(const Blocking& blocking, std::span<const From> values, Convert convert = {}) {
  std::vector<To> packed(blocking.size());
  for (const Region& region : blocking.Regions()) {
    const LoopNest<2>::Loop row = region.loops.row();
    region.loops.ForEachRow([&](const LoopNest<2>::Offsets& offsets) {
      const From* from = &values[region.from + offsets[0]];
      To* to = &packed[region.to + offsets[1]];
      for (int64_t i = 0; i < row.count; ++i) to[i * row.strides[1]] = convert(from[i * row.strides[0]]);
    });
  }
  return Table(std::move(packed));
}

// Codes stay codes. float32 becomes fp16 where that loses nothing, as when the file has it so, or where the user allows
// it and nothing overflows.
Array PackConstant(const Blocking& blocking, const Bytes& values, DataType type, bool allows_halves) {
  if (ElementSize(type) == 1) return {PackValues<uint8_t>(blocking, values.as<uint8_t>()), type};
  if (type == kFloat16) return {PackValues<uint16_t>(blocking, values.as<uint16_t>()), type};
  const auto fits = [&](float value) {
    return allows_halves ? std::isfinite(RoundToHalf(value)) : RoundToHalf(value) == value;
  };
  const std::span floats = values.as<float>();
  if (std::ranges::all_of(floats, fits)) return {PackValues<uint16_t>(blocking, floats, FloatToHalf), kFloat16};
  return {PackValues<float>(blocking, floats), kFloat32};
}

int64_t SumOfCodes(const Bytes& codes, DataType type, int64_t first, WeightLayout::Axis terms) {
  const auto sum = [&]<typename T>(std::span<const T> values) {
    int64_t total = 0;
    for (int64_t i = 0; i < terms.count; ++i) total += values[first + i * terms.stride];
    return total;
  };
  return type == kInt8 ? sum(codes.as<int8_t>()) : sum(codes.as<uint8_t>());
}

// Weights that are computed have no known sums, and the pixels of a transposed convolution use only some of them.
bool CentersInput(const NodeView& node) {
  return IsCodeType(ops::DataOf(node).type) && (!node.input(1).constant || node.type() == "TRANSPOSE_CONV");
}

// Unless the kernel centers the input, the biases make up for its zero point.
Result<Table> PackBlocks(const NodeView& node, const Blocking& blocking, const Bytes& weight_values) {
  const auto& [sets, columns, terms] = blocking.layout;
  const Tensor& input = ops::DataOf(node);
  const Tensor& weights = node.input(1);
  const bool quantized = IsCodeType(input.type);
  const Tensor* bias = ops::BiasOf(node);
  if (bias && !bias->constant) bias = nullptr;  // The epilogue adds it.
  ALLOT_ASSIGN(const Bytes biases, !bias ? Bytes() : quantized ? bias->Values() : kernels::FloatValues(*bias));
  std::vector<kernels::Multiplier> multipliers;
  if (quantized) multipliers = kernels::SumsToCodes(input, weights, node.output(), {}).multipliers;
  const int64_t channels = node.output().shape.back();

  std::vector<uint32_t> words(sets.count * blocking.blocks() * kFieldCount * blocking.lanes);
  for (int64_t set = 0; set < sets.count; ++set) {
    for (int64_t column = 0; column < columns.count; ++column) {
      const int64_t block = set * blocking.blocks() + column / blocking.lanes;
      const auto field = [&](BlockField which) -> uint32_t& {
        return words[(block * kFieldCount + which) * blocking.lanes + column % blocking.lanes];
      };
      const int64_t channel = (set * columns.count + column) % channels;  // The matrices of a batch share theirs.
      const int32_t zero_point = weights.quantization.zero_point(channel);
      field(kBias) = bias ? biases.as<uint32_t>()[channel] : 0;
      if (!quantized) {
        field(kZeroPoint) = std::bit_cast<uint32_t>(static_cast<float>(zero_point));
        field(kScale) = std::bit_cast<uint32_t>(weights.quantization.scale(channel));
        continue;
      }
      field(kZeroPoint) = zero_point;
      field(kMantissa) = multipliers[channel].mantissa;
      field(kExponent) = multipliers[channel].exponent;
      if (CentersInput(node)) continue;
      const int64_t sum = SumOfCodes(weight_values, weights.type, set * sets.stride + column * columns.stride, terms);
      field(kBias) -= static_cast<uint32_t>(input.quantization.zero_point() * (sum - zero_point * terms.count));
    }
  }
  return Table(std::move(words));
}

bool HasZeroPoint(const Tensor& tensor) {
  return IsCodeType(tensor.type) &&
         std::ranges::any_of(tensor.quantization.zero_points, [](int32_t code) { return code != 0; });
}

}  // namespace

bool SuitsDotProducts(const NodeView& node) {
  return ops::DataOf(node).type == kInt8 && !HasZeroPoint(node.input(1)) && !CentersInput(node);
}

Result<PackedLayer> Pack(const Step& step, const WeightLayout& layout, const Tiling& tiling, bool for_dot_products) {
  const NodeView node = step.node();
  const Tensor& input = ops::DataOf(node);
  const Tensor& weights = node.input(1);
  const Blocking blocking = {layout, tiling.lanes, for_dot_products ? 4 : 1};
  ALLOT_REQUIRE(blocking.size() <= kMaxTensorBytes, kDevice, "the packed weights have too many elements");
  ALLOT_ASSIGN(const Bytes values, weights.constant ? weights.Values() : Bytes());

  PackedLayer layer{};
  Array packed = step.input(1);
  if (weights.constant) {
    packed = PackConstant(blocking, values, weights.type, step.allows_halves());
  } else {
    packed.memory = Scratch{kWeightsSlot, blocking.size() * ElementSize(packed.type)};
    for (const Region& region : blocking.Regions())
      layer.packing.push_back(Copy(step.device(), step.input(1), packed, region));
  }
  ALLOT_ASSIGN(const Table blocks, PackBlocks(node, blocking, values));

  const bool quantized = IsCodeType(input.type);
  layer.type = packed.type;
  layer.macros = {{"WEIGHT", packed.type},
                  {"NUMBER", NumberType(input.type)},
                  {"QUANTIZED", quantized},
                  {"SCALED", !quantized && IsCodeType(weights.type)},
                  {"CENTERS_WEIGHTS", HasZeroPoint(weights)},
                  {"CENTERS_INPUT", CentersInput(node)}};
  layer.arguments = {packed.memory, blocks, Int2(ToAffine(input).zero_point, ToAffine(node.output()).zero_point)};
  return layer;
}

}  // namespace allot::opencl
