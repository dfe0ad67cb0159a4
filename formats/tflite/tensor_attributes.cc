// The operators that compute tensors from tensors, without state or subgraphs.
#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/joining.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/padding.h"
#include "core/ops/pooling.h"
#include "core/ops/rearranging.h"
#include "core/ops/reduction.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/slicing.h"
#include "formats/tflite/options_reader.h"

namespace allot::tflite {
namespace {

template <typename Table>
ops::ConvAttrs Conv(OptionsReader& read) {
  const auto& o = read.As<Table>();
  return {read(o.padding()), {o.stride_h(), o.stride_w()}, {o.dilation_h(), o.dilation_w()}, read(o.activation())};
}

ops::PoolAttrs Pool(OptionsReader& read) {
  const auto& o = read.As<Pool2DOptions>();
  return {read(o.padding()), {o.stride_h(), o.stride_w()}, {o.filter_h(), o.filter_w()}, read(o.activation())};
}

ops::FullyConnectedAttrs FullyConnected(OptionsReader& read) {
  const auto& o = read.As<FullyConnectedOptions>();
  read.Require(o.weights_format() == 0, ErrorCode::kUnsupported, "its weights are shuffled, which is not supported");
  return {read(o.activation()), o.keep_num_dims()};
}

template <typename Table>
ops::ArithmeticAttrs Arithmetic(OptionsReader& read) {
  return {read(read.As<Table>().activation())};
}

template <typename Table>
ops::ResizeAttrs Resize(OptionsReader& read) {
  const auto& o = read.As<Table>();
  return {o.align_corners(), o.half_pixel_centers()};
}

ops::AxisAttrs Concatenation(OptionsReader& read) {
  const auto& o = read.As<ConcatenationOptions>();
  read.Require(o.activation() == Activation::NONE, ErrorCode::kUnsupported, "no activation can be fused into it");
  return {o.axis()};
}

ops::StridedSliceAttrs StridedSlice(OptionsReader& read) {
  const auto& o = read.As<StridedSliceOptions>();
  const auto bits = [](int32_t mask) { return static_cast<uint32_t>(mask); };
  return {bits(o.begin_mask()),    bits(o.end_mask()),         bits(o.ellipsis_mask()),
          bits(o.new_axis_mask()), bits(o.shrink_axis_mask()), o.offset()};
}

}  // namespace

std::any TensorAttributes(Builtin code, OptionsReader& read) {
  using enum Builtin;
  // clang-format off
  switch (code) {
    case CONV_2D: return Conv<Conv2DOptions>(read);
    case DEPTHWISE_CONV_2D: return Conv<DepthwiseConv2DOptions>(read);
    case FULLY_CONNECTED: return FullyConnected(read);
    case AVERAGE_POOL_2D: case MAX_POOL_2D: case L2_POOL_2D: return Pool(read);
    case RESIZE_BILINEAR: return Resize<ResizeBilinearOptions>(read);
    case RESIZE_NEAREST_NEIGHBOR: return Resize<ResizeNearestNeighborOptions>(read);

    case ADD: return Arithmetic<AddOptions>(read);
    case SUB: return Arithmetic<SubOptions>(read);
    case MUL: return Arithmetic<MulOptions>(read);
    case DIV: return Arithmetic<DivOptions>(read);
    case LEAKY_RELU: return ops::LeakyReluAttrs{read.As<LeakyReluOptions>().alpha()};
    case GELU: return ops::GeluAttrs{read.As<GeluOptions>().approximate()};

    case SOFTMAX: return ops::SoftmaxAttrs{read.As<SoftmaxOptions>().beta()};
    case MEAN: case SUM: case REDUCE_PROD: case REDUCE_MAX: case REDUCE_MIN: case REDUCE_ALL: case REDUCE_ANY:
      return ops::ReduceAttrs{read.As<ReducerOptions>().keep_dims()};

    case RESHAPE: return ops::ReshapeAttrs{ToVector<int64_t>(read.As<ReshapeOptions>().new_shape())};
    case SQUEEZE: return ops::SqueezeAttrs{ToVector<int64_t>(read.As<SqueezeOptions>().axes())};
    case CONCATENATION: return Concatenation(read);
    case PACK: return ops::AxisAttrs{read.As<PackOptions>().axis()};
    case UNPACK: return ops::AxisAttrs{read.As<UnpackOptions>().axis()};
    case STRIDED_SLICE: return StridedSlice(read);
    case MIRROR_PAD: return ops::MirrorPadAttrs{read.As<MirrorPadOptions>().symmetric()};
    case DEPTH_TO_SPACE: return ops::BlockAttrs{read.As<DepthToSpaceOptions>().block_size()};
    case SPACE_TO_DEPTH: return ops::BlockAttrs{read.As<SpaceToDepthOptions>().block_size()};
    case GATHER: return ops::GatherAttrs{read.As<GatherOptions>().axis(), read.As<GatherOptions>().batch_dims()};

    default: return {};
  }
  // clang-format on
}

}  // namespace allot::tflite
