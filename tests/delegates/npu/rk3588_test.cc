#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/matrix.h"
#include "core/ops/padding.h"
#include "core/ops/pooling.h"
#include "core/ops/reduction.h"
#include "core/ops/resize.h"
#include "core/ops/slicing.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using ops::Padding;
using testing::ElementsAre;
using testing::IsEmpty;

// Each method adds a node to one model, and returns the rules that it breaks.
class Rk3588 : public testing::Test {
 protected:
  std::vector<std::string> Broken() { return BrokenRules(b.Build(), On({"npu"})); }
  int In(const Shape& shape, DataType type = kInt8) { return b.Input(Spanning(type, 1), shape); }

  std::vector<std::string> Layer(const char* op, const Shape& input, const Shape& weights, const std::any& attributes,
                                 DataType type = kInt8) {
    b.Layer(op, In(input, type), weights, attributes);
    return Broken();
  }
  std::vector<std::string> Op(const char* op, const std::vector<int>& inputs, const std::any& attributes = {}) {
    b.Op(op, inputs, attributes);
    return Broken();
  }

  GraphBuilder b;
};

TEST_F(Rk3588, Convolutions) {
  const auto conv = [&](int64_t kernel, const ops::ConvAttrs& attrs, DataType type = kInt8) {
    return Layer("CONV_2D", {1, 70, 70, 1}, {1, kernel, 1, 1}, attrs, type);
  };
  EXPECT_THAT(conv(31, {}), IsEmpty());
  EXPECT_THAT(conv(32, {}), ElementsAre("conv.kernel", "conv.padding"));
  EXPECT_THAT(conv(1, {.stride = {7, 7}}, kUInt8), IsEmpty());
  EXPECT_THAT(conv(1, {.stride = {1, 8}}), ElementsAre("conv.stride"));
  EXPECT_THAT(conv(2, {Padding::kValid, {}, {31, 1}}), IsEmpty());
  EXPECT_THAT(conv(2, {Padding::kValid, {}, {32, 1}}), ElementsAre("conv.dilation"));
  EXPECT_THAT(conv(1, {}, kInt16), ElementsAre("precision.unsupported"));
  EXPECT_THAT(conv(1, {.stride = {8, 8}}, kFloat32), ElementsAre("precision.fp16", "conv.stride"));
}

TEST_F(Rk3588, DepthwiseAndFullyConnected) {
  EXPECT_THAT(Layer("DEPTHWISE_CONV_2D", {1, 9, 9, 2}, {1, 8, 8, 2}, ops::ConvAttrs{}), IsEmpty());
  EXPECT_THAT(Layer("DEPTHWISE_CONV_2D", {1, 9, 9, 2}, {1, 9, 8, 4}, ops::ConvAttrs{}),
              ElementsAre("depthwise.kernel", "depthwise.multiplier"));
  EXPECT_THAT(Layer("FULLY_CONNECTED", {1, 8192}, {1, 8192}, ops::FullyConnectedAttrs{}), IsEmpty());
  EXPECT_THAT(Layer("FULLY_CONNECTED", {1, 8193}, {1, 8193}, ops::FullyConnectedAttrs{}), ElementsAre("matmul.depth"));
}

TEST_F(Rk3588, TransposedConvolutionsAndProducts) {
  const auto transposed = [&](int64_t kernel, int64_t stride) {
    const int shape = b.Ints({1, 2 * static_cast<double>(stride), 2, 1});
    b.Op("TRANSPOSE_CONV", {shape, In({1, kernel, 1, 1}), In({1, 2, 2, 1})}, Spanning(kInt8, 1),
         ops::ConvAttrs{.stride = {stride, 1}});
    return Broken();
  };
  EXPECT_THAT(transposed(31, 8), IsEmpty());
  EXPECT_THAT(transposed(32, 1), ElementsAre("conv.kernel", "conv.padding"));
  EXPECT_THAT(transposed(3, 3), ElementsAre("transposed.stride"));
  EXPECT_THAT(Op("BATCH_MATMUL", {In({1, 8192}), In({8192, 2})}, ops::BatchMatMulAttrs{}), IsEmpty());
  EXPECT_THAT(Op("BATCH_MATMUL", {In({8193, 1}), In({8193, 2})}, ops::BatchMatMulAttrs{.transpose_left = true}),
              ElementsAre("matmul.depth"));
}

TEST_F(Rk3588, PoolsAndReductions) {
  const int x = In({1, 16, 16, 4});
  EXPECT_THAT(Op("MAX_POOL_2D", {x}, ops::PoolAttrs{Padding::kSame, {8, 8}, {7, 7}}), IsEmpty());
  EXPECT_THAT(Op("MAX_POOL_2D", {x}, ops::PoolAttrs{Padding::kSame, {9, 9}, {8, 8}}),
              ElementsAre("pool.kernel", "pool.stride"));
  EXPECT_THAT(Op("AVERAGE_POOL_2D", {x}, ops::PoolAttrs{Padding::kValid, {16, 16}, {16, 16}}), IsEmpty());
  EXPECT_THAT(Op("AVERAGE_POOL_2D", {x}, ops::PoolAttrs{Padding::kSame, {}, {3, 3}}), ElementsAre("pool.padding"));
  EXPECT_THAT(Op("MEAN", {x, b.Ints({2, 1})}, ops::ReduceAttrs{}), IsEmpty());
  EXPECT_THAT(Op("MEAN", {x, b.Ints({3})}, ops::ReduceAttrs{}), ElementsAre("reduce.axes"));
  EXPECT_THAT(Op("MEAN", {In({1, 344, 1, 1}), b.Ints({1, 2})}, ops::ReduceAttrs{}), ElementsAre("reduce.extent"));
}

TEST_F(Rk3588, Resizes) {
  const auto resize = [&](int64_t from, double to) {
    return Op("RESIZE_BILINEAR", {In({1, from, from, 1}), b.Ints({to, to})}, ops::ResizeAttrs{});
  };
  EXPECT_THAT(resize(4, 8), IsEmpty());
  EXPECT_THAT(resize(4, 32), IsEmpty());
  EXPECT_THAT(resize(1, 33), IsEmpty());
  EXPECT_THAT(resize(4, 36), ElementsAre("resize.factor"));
  EXPECT_THAT(resize(4, 10), ElementsAre("resize.factor"));
  EXPECT_THAT(resize(4, 6), ElementsAre("resize.factor"));
  EXPECT_EQ(ValueOf(Explain(b.Build(), On({"npu"}))).nodes[0].refusals[0].reason,
            "factor must be a whole number from 2 to 8, is 1.5");
}

TEST_F(Rk3588, ElementwiseOperators) {
  const int x = In({1, 4, 4, 8});
  EXPECT_THAT(Op("SUB", {x, In({8})}), IsEmpty());
  EXPECT_THAT(Op("SUB", {x, In({4, 1})}), ElementsAre("broadcast.channel"));
  EXPECT_THAT(Op("ADD", {x, In({4, 1})}), IsEmpty());
  EXPECT_THAT(Op("ADD", {In({8193, 2}), In({2})}), ElementsAre("broadcast.size"));
  EXPECT_THAT(Op("DIV", {x, x}), ElementsAre("precision.unsupported"));
  EXPECT_THAT(Op("POW", {x, x}), ElementsAre("pow.constant"));
  EXPECT_THAT(Op("POW", {x, b.Constant(Quantized(kInt8, 0.5F), {}, {6})}), IsEmpty());
  EXPECT_THAT(Op("POW", {x, b.Constant(Quantized(kInt8, 0.5F), {}, {5})}), ElementsAre("pow.exponent"));
  EXPECT_THAT(Op("EXP", {x}), ElementsAre("op.unsupported"));
  EXPECT_THAT(Op("RELU", {In({1, 1, 1, 1, 2})}), ElementsAre("rank.max"));
  b.Op("QUANTIZE", {In({4}, kFloat32)}, Spanning(kInt8, 1));
  EXPECT_THAT(Broken(), ElementsAre("input.quantized"));
}

TEST_F(Rk3588, MovingData) {
  const int x = In({4, 4});
  EXPECT_THAT(Op("TRANSPOSE", {In({4, 4096}), b.Ints({1, 0})}), IsEmpty());
  EXPECT_THAT(Op("TRANSPOSE", {In({4, 8400}), b.Ints({1, 0})}), ElementsAre("transpose.size"));
  EXPECT_THAT(Op("STRIDED_SLICE", {x, b.Ints({0}), b.Ints({4}), b.Ints({2})}, ops::StridedSliceAttrs{}),
              ElementsAre("slice.step"));
  EXPECT_THAT(Op("MIRROR_PAD", {x, b.Ints({1, 1, 1, 1})}, ops::MirrorPadAttrs{true}), ElementsAre("pad.mode"));
  EXPECT_THAT(Op("GATHER", {x, b.Input({kInt32}, {1, 2})}, ops::GatherAttrs{}), ElementsAre("gather.indices"));
  EXPECT_THAT(Op("TILE", {x, b.Input({kInt32}, {2})}), ElementsAre("shape.static"));
}

}  // namespace
}  // namespace allot::test
