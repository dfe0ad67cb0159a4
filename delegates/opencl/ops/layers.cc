// Layers with weights. All but depthwise convolutions are slices for one kernel, product.cl.
#include <algorithm>
#include <iterator>
#include <utility>

#include "core/error.h"
#include "core/ops/convolution.h"
#include "core/ops/matrix.h"
#include "core/ops/transposed_convolution.h"
#include "core/ops/weighted.h"
#include "delegates/opencl/ops/copy.h"
#include "delegates/opencl/ops/lowerings.h"
#include "delegates/opencl/ops/packing.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kLayer = {
    "layer.cl",
#include "delegates/opencl/kernels/layer.cl.inc"
};
constexpr SourceFile kSteps = {
    "steps.cl",
#include "delegates/opencl/kernels/steps.cl.inc"
};
constexpr SourceFile kProduct = {
    "product.cl",
#include "delegates/opencl/kernels/product.cl.inc"
};
constexpr SourceFile kDepthwise = {
    "depthwise.cl",
#include "delegates/opencl/kernels/depthwise.cl.inc"
};

constexpr int kTransposedInputSlot = 1;

struct Layer {
  Array input;
  WeightLayout weights;
  ops::Activation activation = ops::Activation::kNone;
  int64_t depth = 1;
  std::vector<Slice> slices = {};  // With a set of weights in place of the first block.
  Launches preparation = {};
};

// Adds what both kernels have: the first arguments, the epilogue, and the launches that they wait for.
Result<Launches> Complete(const Step& step, const Layer& layer, PackedLayer packed, Launch launch) {
  packed.macros.emplace_back("INPUT", layer.input.type);
  packed.arguments.insert(packed.arguments.begin(), layer.input.memory);
  std::ranges::move(packed.macros, std::back_inserter(launch.program.macros));
  launch.arguments.insert(launch.arguments.begin(), packed.arguments.begin(), packed.arguments.end());

  const NodeView node = step.node();
  const Tensor& output = node.output();
  Epilogue epilogue(step, output.shape.back(), NumberType(output.type));
  Term result = epilogue.produced();
  if (const Tensor* bias = ops::BiasOf(node); bias && !bias->constant) {
    const Term biases = epilogue.Read(node.node().inputs[ops::LayerInputs::Of(node).bias], {output.shape.back()});
    result = epilogue.Let(result.number, "ADD", {result.name, biases.name});
  }
  result = epilogue.Limit(result, ops::ClampRange(layer.activation), output);
  ALLOT_ASSIGN(Launches launches, std::move(epilogue).Finish(result, std::move(launch)));
  for (const Launches* before : {&std::as_const(packed.packing), &layer.preparation})
    launches.insert(launches.begin(), before->begin(), before->end());
  return launches;
}

Result<Launches> Multiply(Step& step, Layer layer) {
  int64_t pixels = 0;
  for (const Slice& slice : layer.slices) {
    pixels = std::max(pixels, int64_t{slice.window.batch} * slice.window.y.output * slice.window.x.output);
  }
  const Tensor& input = ops::DataOf(step.node());
  const int64_t columns = layer.weights.columns.count;
  const int64_t slices = std::ssize(layer.slices);
  const Tiling tiling =
      step.Choose(ProductTilings(step.device(), {slices, pixels, columns, layer.depth, IsCodeType(input.type)}));
  for (Slice& slice : layer.slices) slice.block *= static_cast<int>(tiling.VectorsIn(columns));

  // A processor broadcasts single inputs from memory at no cost, and a GPU wants few and wide loads.
  const bool in_fours = step.device().is_gpu && layer.depth % 4 == 0;
  const bool dot = in_fours && step.device().has_dot_products && SuitsDotProducts(step.node());
  ALLOT_ASSIGN(PackedLayer packed, Pack(step, layer.weights, tiling, dot));
  const bool halves = in_fours && step.device().has_half_arithmetic && step.allows_halves() &&
                      layer.input.type == DataType::kFloat16 && packed.type == DataType::kFloat16;
  const Table padding(
      std::vector(layer.depth * ElementSize(layer.input.type), static_cast<uint8_t>(ToAffine(input).zero_point)));
  const Product size = {static_cast<int>(layer.depth), static_cast<int>(columns),
                        static_cast<int>(layer.weights.terms.count)};
  Launch launch = {
      {{"product", {kLayer, kSteps, kProduct}}, tiling, {{"STEP", in_fours ? 4 : 1}, {"DOT", dot}, {"HALVES", halves}}},
      {tiling.VectorsIn(columns), DivideUp(pixels, tiling.rows), slices},
      {padding, Table(std::move(layer.slices)), Value(size)}};
  return Complete(step, layer, std::move(packed), std::move(launch));
}

// The first group of a convolution.
Slice SliceOf(const ops::Window2d& sizes) {
  const Window window = ToWindow(sizes);
  return {.window = window,
          .taps = {.y = window.x.filter, .x = 1},
          .rows = {.batch = window.y.output * window.x.output, .y = window.x.output, .x = 1}};
}

// A matrix is a picture of one row, under a 1x1 filter.
Slice SliceOfMatrix(int64_t rows, int64_t depth) {
  return SliceOf({.x = {.input = rows, .output = rows}, .input_channels = depth});
}

Result<Launches> Convolve(Step& step, const ops::Window2d& window, const WeightLayout& weights) {
  Layer layer = {step.input(), weights, step.node().attrs<ops::ConvAttrs>().activation,
                 window.input_channels / weights.sets.count};
  for (int group = 0; group < weights.sets.count; ++group) {
    Slice& slice = layer.slices.emplace_back(SliceOf(window));
    slice.input = group * static_cast<int>(layer.depth);
    slice.block = group;
    slice.column = group * static_cast<int>(weights.columns.count);
  }
  return Multiply(step, std::move(layer));
}

// The outputs along an axis of a transposed convolution that are `phase` past a multiple of the stride use every
// stride-th tap, from a first one, and walk backwards through the input as they do.
struct Phase {
  ops::WindowAxis axis;
  int64_t first_tap;

  Phase(const ops::WindowAxis& spread, int64_t phase) : first_tap((phase + spread.pad_before) % spread.stride) {
    axis = {.input = spread.input,
            .filter = DivideUp(spread.filter - first_tap, spread.stride),
            .dilation = -1,
            .output = DivideUp(spread.output - phase, spread.stride),
            .pad_before = -((phase + spread.pad_before) / spread.stride)};
  }
};

Slice SliceOfPhase(const ops::Window2d& window, int phase_y, int phase_x) {
  const Phase y(window.y, phase_y);
  const Phase x(window.x, phase_x);
  Slice slice = SliceOf(window);
  const auto thin_out = [&](Grid& grid, int64_t first_y, int64_t first_x) {
    grid.first = static_cast<int>(first_y * grid.y + first_x);
    grid.y = static_cast<int>(grid.y * window.y.stride);
    grid.x *= static_cast<int>(window.x.stride);
  };
  thin_out(slice.taps, y.first_tap, x.first_tap);
  thin_out(slice.rows, phase_y, phase_x);
  slice.window = ToWindow({window.batch, y.axis, x.axis, window.input_channels});
  return slice;
}

// One set, whose columns each have their terms side by side.
WeightLayout RowMajor(const Tensor& weights) {
  const int64_t terms = weights.element_count() / weights.shape[0];
  return {.sets = {1, 0}, .columns = {weights.shape[0], terms}, .terms = {terms, 1}};
}

}  // namespace

Result<Launches> LowerConv(Step& step) {
  const int64_t groups = ops::ConvGroups(step.node());
  WeightLayout weights = RowMajor(step.node().input(1));
  weights.columns.count /= groups;
  weights.sets = {groups, weights.columns.count * weights.columns.stride};
  return Convolve(step, ops::ConvWindow(step.node()), weights);
}

Result<Launches> LowerDepthwiseConv(Step& step) {
  const ops::Window2d window = ops::DepthwiseWindow(step.node());
  const int64_t channels = window.input_channels;
  const WeightLayout::Axis taps = {window.y.filter * window.x.filter, window.output_channels};
  // With a multiplier, it is a convolution in which each input channel is a group.
  if (const int64_t multiplier = window.output_channels / channels; multiplier > 1) {
    return Convolve(step, window, {.sets = {channels, multiplier}, .columns = {multiplier, 1}, .terms = taps});
  }
  const Tiling tiling = step.Choose(DepthwiseTilings(step.device(), window.x.output, channels));
  const int64_t tiles = window.batch * window.y.output * DivideUp(window.x.output, tiling.rows);
  const Layer layer = {step.input(),
                       {.sets = {1, 0}, .columns = {channels, 1}, .terms = taps},
                       step.node().attrs<ops::ConvAttrs>().activation};
  ALLOT_ASSIGN(PackedLayer packed, Pack(step, layer.weights, tiling, /*for_dot_products=*/false));
  return Complete(
      step, layer, std::move(packed),
      {{{"depthwise", {kLayer, kDepthwise}}, tiling}, {tiles * tiling.VectorsIn(channels)}, {Value(ToWindow(window))}});
}

Result<Launches> LowerTransposedConv(Step& step) {
  const NodeView node = step.node();
  const ops::Window2d window = ops::TransposedWindow(node);
  Layer layer = {step.input(ops::LayerInputs::Of(node).data), RowMajor(node.input(1)),
                 node.attrs<ops::ConvAttrs>().activation, window.input_channels};
  for (int y = 0; y < std::min(window.y.stride, window.y.output); ++y) {
    for (int x = 0; x < std::min(window.x.stride, window.x.output); ++x)
      layer.slices.push_back(SliceOfPhase(window, y, x));
  }
  return Multiply(step, std::move(layer));
}

Result<Launches> LowerFullyConnected(Step& step) {
  const NodeView node = step.node();
  const int64_t depth = node.input(1).shape[1];
  return Multiply(step, {step.input(),
                         RowMajor(node.input(1)),
                         node.attrs<ops::FullyConnectedAttrs>().activation,
                         depth,
                         {SliceOfMatrix(node.input().element_count() / depth, depth)}});
}

Result<Launches> LowerBatchMatMul(Step& step) {
  const NodeView node = step.node();
  const auto& attrs = node.attrs<ops::BatchMatMulAttrs>();
  const ops::ProductSize size = ops::ProductSizeOf(node);
  const int64_t left_size = size.rows * size.depth;
  const int64_t right_size = size.depth * size.columns;
  const int64_t lefts = node.input(0).element_count() / left_size;
  const int64_t rights = node.input(1).element_count() / right_size;
  Layer layer = {.input = step.input(),
                 .weights = {.sets = {rights, right_size},
                             .columns = {size.columns, attrs.transpose_right ? size.depth : 1},
                             .terms = {size.depth, attrs.transpose_right ? 1 : size.columns}},
                 .depth = size.depth};
  if (attrs.transpose_left) {
    layer.input.memory = Scratch{kTransposedInputSlot, lefts * left_size * ElementSize(layer.input.type)};
    const Region transposed = {
        .loops = Region::Box({lefts, size.rows, size.depth}, {left_size, 1, size.rows}, {left_size, size.depth, 1})};
    layer.preparation = {Copy(step.device(), step.input(), layer.input, transposed)};
  }
  if (rights == 1) {  // Then the batch is only more rows.
    layer.slices = {SliceOfMatrix(lefts * size.rows, size.depth)};
    return Multiply(step, std::move(layer));
  }

  const LoopNest<2> batch = BroadcastLoops<2>(ops::BatchShape(node.output()),
                                              {ops::BatchShape(node.input(0)), ops::BatchShape(node.input(1))});
  batch.ForEachRow([&](const LoopNest<2>::Offsets& first) {
    for (int64_t i = 0; i < batch.row().count; ++i) {
      Slice slice = SliceOfMatrix(size.rows, size.depth);
      slice.input = static_cast<int>((first[0] + i * batch.row().strides[0]) * left_size);
      slice.block = static_cast<int>(first[1] + i * batch.row().strides[1]);
      slice.rows.first = static_cast<int>(std::ssize(layer.slices) * size.rows);
      layer.slices.push_back(slice);
    }
  });
  return Multiply(step, std::move(layer));
}

}  // namespace allot::opencl
