#include "core/encodings.h"

#include <algorithm>

#include "core/error.h"
#include "core/half.h"

namespace allot {
namespace {

Result<Buffer> Expand(const Halves& /*layer*/, const Bytes& stored) {
  const auto halves = stored.as<uint16_t>();
  ALLOT_ASSIGN(Buffer reals, Buffer::Allocate(halves.size() * sizeof(float)));
  std::ranges::transform(halves, reals.as<float>().begin(), HalfToFloat);
  return reals;
}

Result<Buffer> Expand(const PackedCodes& packed, const Bytes& stored) {
  ALLOT_ASSIGN(Buffer buffer, Buffer::Allocate(packed.count));
  const auto bytes = stored.as<uint8_t>();
  const auto codes = buffer.as<uint8_t>();
  const int mask = (1 << packed.bits) - 1;
  const int sign = packed.is_signed ? 1 << (packed.bits - 1) : 0;
  for (size_t i = 0, bit = 0; i < codes.size(); ++i, bit += packed.bits) {
    codes[i] = static_cast<uint8_t>(((bytes[bit / 8] >> bit % 8 & mask) ^ sign) - sign);
  }
  return buffer;
}

template <typename Code>
Result<Buffer> Scale(const ScaledCodes& scaled, std::span<const Code> codes) {
  ALLOT_ASSIGN(Buffer buffer, Buffer::Allocate(codes.size() * sizeof(float)));
  const auto reals = buffer.as<float>();
  for (int64_t begin = 0; begin < std::ssize(codes); begin += scaled.run) {
    const size_t which = begin / scaled.run % scaled.scales.size();
    const float scale = scaled.scales[which];
    const int32_t zero_point = scaled.zero_points.empty() ? 0 : scaled.zero_points[which];
    for (int64_t i = begin; i < begin + scaled.run; ++i) reals[i] = scale * static_cast<float>(codes[i] - zero_point);
  }
  return buffer;
}

Result<Buffer> Expand(const ScaledCodes& scaled, const Bytes& stored) {
  if (scaled.type == DataType::kInt8) return Scale(scaled, stored.as<int8_t>());
  if (scaled.type == DataType::kUInt8) return Scale(scaled, stored.as<uint8_t>());
  return Scale(scaled, stored.as<int16_t>());
}

// Copies the leaves below one node of the tree to their places after `dense`.
void Spread(const SparseLayout& layout, size_t depth, int64_t node, const std::byte* leaves, std::byte* dense) {
  if (depth == layout.levels.size()) {
    std::copy_n(leaves + node * layout.element_size, layout.element_size, dense);
    return;
  }
  const SparseLayout::Level& level = layout.levels[depth];
  const bool compressed = !level.segments.empty();
  const int64_t first = compressed ? level.segments[node] : node * level.size;
  const int64_t last = compressed ? level.segments[node + 1] : first + level.size;
  for (int64_t child = first; child < last; ++child) {
    const int64_t index = compressed ? level.indices[child] : child - first;
    Spread(layout, depth + 1, child, leaves, dense + index * level.stride * layout.element_size);
  }
}

Result<Buffer> Expand(const SparseLayout& layout, const Bytes& stored) {
  size_t bytes = layout.element_size;
  for (const SparseLayout::Level& level : layout.levels) bytes *= level.size;
  ALLOT_ASSIGN(Buffer dense, Buffer::Allocate(bytes));
  Spread(layout, 0, 0, stored.data(), dense.data());
  return dense;
}

}  // namespace

Result<int64_t> SparseLayout::CountLeaves() const {
  int64_t nodes = 1;
  for (const Level& level : levels) {
    if (level.segments.empty()) {
      nodes *= level.size;
      continue;
    }
    ALLOT_VALIDATE(std::ssize(level.segments) == nodes + 1, "a sparse level has {} segment bounds, but needs {}",
                   level.segments.size(), nodes + 1);
    ALLOT_VALIDATE(level.segments.front() == 0 && std::ranges::is_sorted(level.segments) &&
                       level.segments.back() == std::ssize(level.indices),
                   "the segments of a sparse level do not run from 0 to its {} indices", level.indices.size());
    ALLOT_VALIDATE(level.segments.back() <= nodes * level.size, "a sparse level has more indices than places");
    for (const int32_t index : level.indices) {
      ALLOT_VALIDATE(index >= 0 && index < level.size, "sparse index {} is out of range for a dimension of {}", index,
                     level.size);
    }
    nodes = level.segments.back();
  }
  return nodes;
}

Constant Layered(Constant constant, Encoding::Layer layer) {
  constant.encoding = std::make_shared<Encoding>(Encoding{std::move(layer), std::move(constant.encoding)});
  return constant;
}

Result<Bytes> Decode(const Constant& constant) {
  if (!constant.encoding) return constant.stored;
  ALLOT_ASSIGN(const Bytes stored, Decode({constant.stored, constant.encoding->beneath}));
  ALLOT_ASSIGN(Buffer values,
               std::visit([&](const auto& layer) { return Expand(layer, stored); }, constant.encoding->layer));
  return Bytes(std::move(values));
}

}  // namespace allot
