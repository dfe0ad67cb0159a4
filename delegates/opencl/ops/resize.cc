#include "core/ops/resize.h"

#include "delegates/opencl/ops/lowerings.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kFile = {
    "resize.cl",
#include "delegates/opencl/ops/resize.cl.inc"
};

Table LinearTable(const NodeView& node, int axis) {
  std::vector<Tap> taps;
  for (const ops::LinearTap& tap : ops::LinearTaps(node, axis)) taps.push_back({tap.low, tap.high, tap.weight});
  return Table(std::move(taps));
}

Launches Resize(const NodeView& node, const char* kernel, const Table& rows, const Table& columns) {
  const Shape& from = node.input().shape;
  const Shape& to = node.output().shape;
  const ops::Window2d sizes = {.y = {.input = from[1], .output = to[1]},
                               .x = {.input = from[2], .output = to[2]},
                               .input_channels = from[3],
                               .output_channels = to[3]};
  return {{{kFile, node.input().type},
           kernel,
           ElementCount(to, 0, 3) * VectorCount(to[3]),
           {Input(node), Output(node), Value(ToWindow(sizes)), rows, columns}}};
}

}  // namespace

Result<Launches> LowerResizeBilinear(const NodeView& node) {
  return Resize(node, "resize_bilinear", LinearTable(node, 1), LinearTable(node, 2));
}

Result<Launches> LowerResizeNearest(const NodeView& node) {
  return Resize(node, "resize_nearest", Table(ops::NearestTaps(node, 1)), Table(ops::NearestTaps(node, 2)));
}

}  // namespace allot::opencl
