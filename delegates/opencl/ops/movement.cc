#include "core/movement.h"

#include <algorithm>
#include <array>

#include "core/operator.h"
#include "delegates/opencl/ops/lowerings.h"
#include "kernels/portable/requantization.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kFile = {
    "movement.cl",
#include "delegates/opencl/ops/movement.cl.inc"
};

// An element as the kernels see it, so that three programs serve all types.
struct Words {
  DataType type;
  int64_t count;
};

Words WordsOf(DataType element) {
  const auto bytes = static_cast<int64_t>(ElementSize(element));
  if (bytes == 1) return {DataType::kUInt8, 1};
  if (bytes == 2) return {DataType::kUInt16, 1};
  return {DataType::kInt32, bytes / 4};
}

Launch Copy(const NodeView& node, const Region& region) {
  const Words words = WordsOf(node.output(region.output).type);
  LoopNest<2> loops;
  for (const auto& [count, strides] : region.loops.loops()) {
    loops.Nest(count, {strides[0] * words.count, strides[1] * words.count});
  }
  loops.Nest(words.count, {1, 1});
  const Walk walk = ToWalk(loops);
  const std::array origin = {static_cast<int>(region.from * words.count), static_cast<int>(region.to * words.count)};
  return {{kFile, words.type},
          "copy",
          RunCount(walk),
          {Input(node, region.input), Output(node, region.output), Value(origin), Value(walk)}};
}

Launch CopyThrough(Table table, const NodeView& node, const Region& region) {
  Launch launch = Copy(node, region);
  launch.kernel = "look_up";
  launch.arguments.emplace_back(std::move(table));
  return launch;
}

// Writes all of the output, from input `input` read with a stride of 0 or 1.
Region WholeOutput(const NodeView& node, int input, int64_t stride) {
  return {.input = input, .loops = Region::Box({node.output().element_count()}, {stride}, {1})};
}

Launch FillWithZero(const NodeView& node) {
  const Words words = WordsOf(node.output().type);
  const int64_t count = node.output().element_count() * words.count;
  return {{kFile, words.type},
          "fill",
          VectorCount(count),
          {Output(node), Value(static_cast<int>(count)), Value(ToAffine(node.output()).zero_point)}};
}

Table RequantizationTable(const Tensor& from, const Tensor& to) {
  const auto convert = [&](int32_t code) { return Quantizer(to).Quantize(Quantizer(from).Dequantize(code)); };
  return Table(std::vector{kernels::Tabulate(from.type, convert)});
}

}  // namespace

Result<Launches> LowerMovement(const NodeView& node) {
  const Movement movement = node.def().movement(node);
  Launches launches;
  if (movement.fills) {
    const bool has_value = movement.fill_input != kNoTensor;
    launches.push_back(has_value ? Copy(node, WholeOutput(node, movement.fill_input, 0)) : FillWithZero(node));
  }
  for (const Region& region : movement.regions) {
    if (region.loops.element_count() == 0) continue;
    const Tensor& from = node.input(region.input);
    const Tensor& to = node.output(region.output);
    const bool converts = movement.requantizes && !SameQuantization(from, to);
    launches.push_back(converts ? CopyThrough(RequantizationTable(from, to), node, region) : Copy(node, region));
  }
  return launches;
}

Launch LookUp(const NodeView& node, Table table) {
  return CopyThrough(std::move(table), node, WholeOutput(node, 0, 1));
}

}  // namespace allot::opencl
