// One kernel for every operator that only moves elements, and one for those whose result is known when it is prepared.
#include "kernels/portable/movement.h"

#include <algorithm>
#include <cstring>

#include "core/movement.h"
#include "core/ops/joining.h"
#include "core/ops/padding.h"
#include "core/ops/rearranging.h"
#include "core/ops/reshape.h"
#include "core/ops/slicing.h"
#include "core/quantization.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

// Sets each element of the region to convert(its source).
template <typename T, typename Convert>
void Transfer(const Region& region, const Buffers& buffers, const Convert& convert) {
  const int64_t count = region.loops.row().count;
  const auto steps = region.loops.row().strides;
  region.loops.ForEachRow([&](const auto& offsets) {
    const T* from = buffers.in<T>(region.input) + region.from + offsets[0];
    T* to = buffers.out<T>(region.output) + region.to + offsets[1];
    if (std::is_same_v<Convert, std::identity> && steps[0] == 1 && steps[1] == 1) {
      std::copy_n(from, count, to);
    } else {
      for (int64_t i = 0; i < count; ++i) to[i * steps[1]] = static_cast<T>(convert(from[i * steps[0]]));
    }
  });
}

template <typename T>
T RealZero(const Tensor& tensor) {
  T zero{};
  const auto code = static_cast<int16_t>(tensor.quantization.zero_point());
  if (IsCodeType(tensor.type)) std::memcpy(&zero, &code, std::min(sizeof(T), sizeof(code)));  // Little-endian.
  return zero;
}

// Through real values, as in LiteRT. That rounds once, where a Requantizer rounds twice and can be a code off.
Result<Kernel> PrepareRequantizing(const NodeView& node, const Movement& movement) {
  std::vector<Quantizer> sources;
  sources.reserve(movement.regions.size());
  for (const Region& region : movement.regions) sources.emplace_back(node.input(region.input));
  return ForCodeType(node.output().type, [&]<typename T>(T) {
    return MakeKernel([regions = movement.regions, sources, to = Quantizer(node.output())](const Buffers& buffers) {
      for (size_t i = 0; i < regions.size(); ++i) {
        Transfer<T>(regions[i], buffers,
                    [from = sources[i], to](T code) { return to.Quantize(from.Dequantize(code)); });
      }
    });
  });
}

// Only a dynamic node gets here; any other is folded away.
Result<Kernel> PrepareKnownResult(const NodeView& node) {
  ALLOT_ASSIGN(const std::optional<Constant> result, node.def().fold(node));
  ALLOT_REQUIRE(result.has_value(), kUnsupported, "the result is not known before the run");
  return MakeKernel(
      [bytes = result->stored](const Buffers& buffers) { std::ranges::copy(bytes.span(), buffers.outputs[0]); });
}

}  // namespace

Result<Kernel> PrepareMovement(const NodeView& node) {
  const Movement movement = node.def().movement(node);
  const auto differs = [&](const Region& region) {
    return !SameQuantization(node.input(region.input), node.output(region.output));
  };
  if (movement.requantizes && std::ranges::any_of(movement.regions, differs))
    return PrepareRequantizing(node, movement);

  return ForElementSize(node.output().type, [&]<typename T>(T) {
    return MakeKernel(
        [movement, zero = RealZero<T>(node.output()), count = node.output().element_count()](const Buffers& buffers) {
          if (movement.fills) {
            std::fill_n(buffers.out<T>(), count,
                        movement.fill_input == kNoTensor ? zero : *buffers.in<T>(movement.fill_input));
          }
          for (const Region& region : movement.regions) Transfer<T>(region, buffers, std::identity());
        });
  });
}

ALLOT_OPERATOR("RESHAPE", {ops::Reshape(), kMovable, PrepareMovement});
ALLOT_OPERATOR("SQUEEZE", {ops::Squeeze(), kMovable, PrepareMovement});
ALLOT_OPERATOR("EXPAND_DIMS", {ops::ExpandDims(), kMovable, PrepareMovement});
ALLOT_OPERATOR("CONCATENATION", {ops::Concatenation(), kMovable, PrepareMovement});
ALLOT_OPERATOR("PACK", {ops::Pack(), kMovable, PrepareMovement});
ALLOT_OPERATOR("UNPACK", {ops::Unpack(), kMovable, PrepareMovement});
ALLOT_OPERATOR("SPLIT", {ops::Split(), kMovable, PrepareMovement});
ALLOT_OPERATOR("SPLIT_V", {ops::SplitV(), kMovable, PrepareMovement});
ALLOT_OPERATOR("SLICE", {ops::Slice(), kMovable, PrepareMovement});
ALLOT_OPERATOR("STRIDED_SLICE", {ops::StridedSlice(), kMovable, PrepareMovement});
ALLOT_OPERATOR("PAD", {ops::Pad(name), kMovable, PrepareMovement});
ALLOT_OPERATOR("PADV2", {ops::Pad(name), kMovable, PrepareMovement});
ALLOT_OPERATOR("MIRROR_PAD", {ops::MirrorPad(), kMovable, PrepareMovement});
ALLOT_OPERATOR("TRANSPOSE", {ops::Transpose(), kMovable, PrepareMovement});
ALLOT_OPERATOR("REVERSE_V2", {ops::Reverse(), kMovable, PrepareMovement});
ALLOT_OPERATOR("TILE", {ops::Tile(), kMovable, PrepareMovement});
ALLOT_OPERATOR("BROADCAST_TO", {ops::BroadcastTo(), kMovable, PrepareMovement});
ALLOT_OPERATOR("DEPTH_TO_SPACE", {ops::DepthToSpace(), kMovable, PrepareMovement});
ALLOT_OPERATOR("SPACE_TO_DEPTH", {ops::SpaceToDepth(), kMovable, PrepareMovement});
ALLOT_OPERATOR("SHAPE", {ops::ShapeOf(), kIndices, PrepareKnownResult});
ALLOT_OPERATOR("RANK", {ops::RankOf(), kIndices, PrepareKnownResult});
ALLOT_OPERATOR("BROADCAST_ARGS", {ops::BroadcastArgs(), kIndices, PrepareKnownResult});

}  // namespace allot::kernels
