// Operators that look at a few neighbouring pixels, and have no weights.
#include "core/ops/pooling.h"
#include "core/ops/resize.h"
#include "delegates/opencl/ops/lowerings.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kPool = {
    "pool.cl",
#include "delegates/opencl/kernels/pool.cl.inc"
};
constexpr SourceFile kResize = {
    "resize.cl",
#include "delegates/opencl/kernels/resize.cl.inc"
};

// With a work item for each vector of the output, and the arguments that both kernels start with.
Launch OverPixels(Step& step, Template text, const ops::Window2d& window, DataType number, Macro variant) {
  const Tiling tiling = step.Choose(VectorTilings(step.device(), window.output_channels));
  return {{std::move(text), tiling, {{"INPUT", step.input().type}, {"NUMBER", number}, std::move(variant)}},
          {window.batch * window.y.output * window.x.output * tiling.VectorsIn(window.output_channels)},
          {step.input().memory, Value(ToWindow(window))}};
}

Table LinearTable(const NodeView& node, int axis) {
  std::vector<Tap> taps;
  for (const ops::LinearTap& tap : ops::LinearTaps(node, axis)) taps.push_back({tap.low, tap.high, tap.weight});
  return Table(std::move(taps));
}

}  // namespace

Result<Launches> LowerPool(Step& step) {
  const NodeView node = step.node();
  const ops::Window2d window = ops::PoolWindow(node);
  const DataType number = NumberType(node.input().type);
  const std::string_view statistic = node.type() == "MAX_POOL_2D"  ? "kMaximum"
                                     : node.type() == "L2_POOL_2D" ? "kRootMeanSquare"
                                                                   : "kAverage";
  Epilogue epilogue(step, window.output_channels, number);
  const Term result =
      epilogue.Limit(epilogue.produced(), ops::ClampRange(node.attrs<ops::PoolAttrs>().activation), node.output());
  return std::move(epilogue).Finish(result,
                                    OverPixels(step, {"pool", {kPool}}, window, number, {"STATISTIC", statistic}));
}

Result<Launches> LowerResizeBilinear(Step& step) {
  const NodeView node = step.node();
  const Shape& from = node.input().shape;
  const Shape& to = node.output().shape;
  const ops::Window2d sizes = {.batch = to[0],
                               .y = {.input = from[1], .output = to[1]},
                               .x = {.input = from[2], .output = to[2]},
                               .input_channels = to[3],
                               .output_channels = to[3]};
  const DataType type = node.input().type;
  Launch launch =
      OverPixels(step, {"resize", {kResize}}, sizes, type == DataType::kInt16 ? DataType::kInt64 : NumberType(type),
                 {"QUANTIZED", IsCodeType(type)});
  for (const int axis : {1, 2}) launch.arguments.emplace_back(LinearTable(node, axis));
  Epilogue epilogue(step, to[3], NumberType(type));
  const Term result = epilogue.produced();
  return std::move(epilogue).Finish(result, std::move(launch));
}

}  // namespace allot::opencl
