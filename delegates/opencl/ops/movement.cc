#include "core/error.h"
#include "core/operator.h"
#include "core/ops/checks.h"
#include "core/ops/gather.h"
#include "core/ops/generation.h"
#include "core/ops/resize.h"
#include "delegates/opencl/ops/code_tables.h"
#include "delegates/opencl/ops/copy.h"
#include "delegates/opencl/ops/lowerings.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kGather = {
    "gather.cl",
#include "delegates/opencl/kernels/gather.cl.inc"
};
constexpr SourceFile kOneHot = {
    "one_hot.cl",
#include "delegates/opencl/kernels/one_hot.cl.inc"
};

// One element that stands for a real zero.
Array ZeroOf(const Tensor& tensor, DataType stored) {
  const int zero_point = ToAffine(tensor).zero_point;
  if (stored == DataType::kInt16) return {Table(std::vector{static_cast<int16_t>(zero_point)}), stored};
  return {Table(std::vector(ElementSize(stored), static_cast<uint8_t>(zero_point))), stored};
}

// The terms are those of gather.cl.
struct Gathering {
  Array data;
  Array indices;
  Shape sizes;
  int64_t outer;
  int64_t picks;
  int64_t length;
  bool may_fail = true;
};

Argument FaultOf(const NodeView& node, const Gathering& gathering) {
  if (!gathering.may_fail) return Table();
  return Fault{
      fmt::format("{}: an index is out of range for the dimensions {}", node.label(), ToString(gathering.sizes))};
}

Launches Gather(Step& step, const Gathering& gathering) {
  const Words words = Words::Between(gathering.data.type, step.output().type);
  const int64_t length = gathering.length * words.count;
  const int64_t rows = step.node().output().element_count() / gathering.length;
  const Tiling tiling = step.Choose(VectorTilings(step.device(), length));
  return {{{{"gather", {kGather}},
            tiling,
            {{"INPUT", words.from}, {"OUTPUT", words.to}, {"INDEX", gathering.indices.type}}},
           {rows * tiling.VectorsIn(length)},
           {gathering.data.memory, step.output().memory, gathering.indices.memory,
            Table(std::vector<int>(gathering.sizes.begin(), gathering.sizes.end())), Int(std::ssize(gathering.sizes)),
            Int(gathering.outer), Int(gathering.picks), Int(length), FaultOf(step.node(), gathering)}}};
}

int64_t CountFrom(const Shape& shape, size_t first) { return ElementCount(shape, first, shape.size()); }

}  // namespace

Result<Launches> LowerMovement(Step& step) {
  const NodeView node = step.node();
  const Movement movement = node.def().movement(node);
  Launches launches;
  if (movement.fills) {
    const Array value =
        movement.fill_input != kNoTensor ? step.input(movement.fill_input) : ZeroOf(node.output(), step.output().type);
    const Region everywhere = {.loops = Region::Box({node.output().element_count()}, {0}, {1})};
    launches.push_back(Copy(step.device(), value, step.output(), everywhere));
  }
  for (const Region& region : movement.regions) {
    if (region.loops.element_count() == 0) continue;
    const Tensor& from = node.input(region.input);
    const Tensor& to = node.output(region.output);
    const bool converts = movement.requantizes && !SameQuantization(from, to);
    ALLOT_ASSIGN(const Table table, converts ? TabulateRequantization(from, to) : Table());
    launches.push_back(Copy(step.device(), step.input(region.input), step.output(region.output), region, table));
  }
  return launches;
}

Result<Launches> LowerGather(Step& step) {
  const NodeView node = step.node();
  const Shape& data = node.input(0).shape;
  const auto [axis, batch_dims] = ops::GatherAxes(node);
  return Gather(step, {.data = step.input(0),
                       .indices = step.input(1),
                       .sizes = {data[axis]},
                       .outer = ElementCount(data, batch_dims, axis),
                       .picks = CountFrom(node.input(1).shape, batch_dims),
                       .length = CountFrom(data, axis + 1)});
}

Result<Launches> LowerGatherNd(Step& step) {
  const Shape& data = step.node().input(0).shape;
  const Shape& indices = step.node().input(1).shape;
  return Gather(step, {.data = step.input(0),
                       .indices = step.input(1),
                       .sizes = {data.begin(), data.begin() + indices.back()},
                       .outer = 1,
                       .picks = ElementCount(indices, 0, indices.size() - 1),
                       .length = CountFrom(data, indices.back())});
}

Result<Launches> LowerEmbeddingLookup(Step& step) {
  const Shape& table = step.node().input(1).shape;
  return Gather(step, {.data = step.input(1),
                       .indices = step.input(0),
                       .sizes = {table[0]},
                       .outer = 1,
                       .picks = step.node().input(0).element_count(),
                       .length = CountFrom(table, 1)});
}

// It gathers pixels, the same ones from each picture of the batch.
Result<Launches> LowerResizeNearest(Step& step) {
  const NodeView node = step.node();
  const Shape& shape = node.input().shape;
  const std::vector<int32_t> columns = ops::NearestTaps(node, 2);
  std::vector<int> pixels;
  for (const int32_t y : ops::NearestTaps(node, 1)) {
    for (const int32_t x : columns) pixels.push_back(static_cast<int>(y * shape[2] + x));
  }
  const int64_t picks = std::ssize(pixels);
  const Array indices = {Table(std::move(pixels)), DataType::kInt32};
  return Gather(step, {.data = step.input(),
                       .indices = indices,
                       .sizes = {shape[1] * shape[2]},
                       .outer = shape[0],
                       .picks = picks,
                       .length = shape[3],
                       .may_fail = false});
}

Result<Launches> LowerOneHot(Step& step) {
  const Tensor& output = step.node().output();
  const int axis = ops::WrapAxis(step.node().attrs<ops::OneHotAttrs>().axis, output.rank());
  const std::vector<Macro> types = {{"INDEX", step.input(0).type},
                                    {"ON", step.input(2).type},
                                    {"OFF", step.input(3).type},
                                    {"OUTPUT", step.output().type}};
  return Launches{{{{"one_hot", {kOneHot}}, {}, types},
                   {output.element_count()},
                   {step.input(0).memory, step.input(2).memory, step.input(3).memory, step.output().memory,
                    Int(output.shape[axis]), Int(CountFrom(output.shape, axis + 1))}}};
}

}  // namespace allot::opencl
