// Seeded random layers, with sizes on both sides of every edge of a tile.
#include <fmt/core.h>

#include "core/ops/convolution.h"
#include "core/ops/joining.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/recurrent.h"
#include "core/ops/resize.h"
#include "tests/delegates/simd/matching.h"
#include "tests/support/conformance.h"
#include "tests/support/needs.h"

namespace allot::test {
namespace {

using enum DataType;

const bool kNeedsSimd = AllTestsNeed("simd");

class SimdLayers : public testing::TestWithParam<DataType> {
 protected:
  int64_t Pick(std::initializer_list<int64_t> choices) { return choices.begin()[random() % choices.size()]; }

  double PickNumber(std::initializer_list<int64_t> choices) { return static_cast<double>(Pick(choices)); }

  ops::ConvAttrs RandomWindow() {
    return {.padding = static_cast<ops::Padding>(Pick({0, 1})),
            .stride = {Pick({1, 1, 2, 3}), Pick({1, 1, 2, 3})},
            .dilation = {Pick({1, 1, 2}), Pick({1, 1, 2})},
            .activation = static_cast<ops::Activation>(Pick({0, 1, 3}))};
  }

  void Check(const std::string& type, const Shape& input, const Shape& weights, const std::any& attributes) {
    SCOPED_TRACE(fmt::format("{} of {} with {}", type, ToString(input), ToString(weights)));
    GraphBuilder b(static_cast<uint32_t>(random()));
    const bool dynamic_range = GetParam() == kFloat32 && Pick({0, 0, 0, 1}) == 1;
    b.Layer(type, b.Input(Spanning(GetParam(), 2), input), weights, attributes, dynamic_range ? kInt8 : kFloat32);
    ExpectPortableResults(b.Build());
  }

  std::mt19937 random{1};
};

INSTANTIATE_TEST_SUITE_P(Types, SimdLayers, testing::Values(kFloat32, kInt8, kUInt8, kInt16));

TEST_P(SimdLayers, Convolve) {
  for (int i = 0; i < 60; ++i) {
    const int64_t depth = Pick({1, 3, 4, 7, 16, 17, 33});
    Check("CONV_2D", {Pick({1, 1, 2}), Pick({5, 6, 13}), Pick({9, 12, 19, 35}), depth},
          {Pick({1, 2, 5, 8, 9, 15, 16, 17, 24, 32, 33, 40, 49}), Pick({1, 1, 2, 3}), Pick({1, 1, 3, 5}), depth},
          RandomWindow());
  }
}

TEST_P(SimdLayers, ConvolveLongPatchesAndFewPixels) {
  Check("CONV_2D", {1, 5, 5, 130}, {70, 3, 3, 130}, ops::ConvAttrs{});
  Check("CONV_2D", {1, 1, 701, 1}, {1, 1, 64, 1}, ops::ConvAttrs{.stride = {1, 2}});
  Check("CONV_2D", {1, 2, 3, 4}, {3, 7, 7, 4}, ops::ConvAttrs{});
}

TEST_P(SimdLayers, ConvolveByWinograd) {
  for (int i = 0; i < 4; ++i) {
    const int64_t depth = Pick({48, 56});
    Check(
        "CONV_2D", {Pick({1, 2}), Pick({24, 25, 27}), Pick({24, 26, 31}), depth},
        {i == 0 ? 136 : Pick({48, 56}), 3, 3, depth},
        ops::ConvAttrs{.padding = static_cast<ops::Padding>(i % 2), .activation = static_cast<ops::Activation>(i / 2)});
  }
}

TEST_P(SimdLayers, ConvolveDepthwise) {
  for (int i = 0; i < 60; ++i) {
    const int64_t channels = Pick({1, 3, 4, 8, 9, 16, 17, 23, 24, 32, 33, 40, 49});
    Check("DEPTHWISE_CONV_2D", {Pick({1, 1, 2}), Pick({9, 10, 41}), Pick({9, 11, 14, 15, 120}), channels},
          {1, Pick({1, 3, 3, 5}), Pick({1, 2, 3, 5}), channels}, RandomWindow());
  }
  Check("DEPTHWISE_CONV_2D", {1, 2, 3, 300}, {1, 9, 9, 300}, ops::ConvAttrs{});
}

TEST_P(SimdLayers, ConnectFully) {
  for (int i = 0; i < 25; ++i) {
    const int64_t depth = Pick({1, 2, 15, 64, 257, 1100});
    Check("FULLY_CONNECTED", {Pick({1, 2, 5, 6, 7, 13, 97}), depth}, {Pick({1, 7, 8, 16, 17, 32, 33}), depth},
          ops::FullyConnectedAttrs{});
  }
}

TEST(Simd, MultipliesBatches) {
  for (const DataType type : {kFloat32, kInt8}) {
    for (const bool transposed : {false, true}) {
      for (const Shape& batches : {Shape{1, 1}, Shape{3, 1}, Shape{1, 5}}) {
        GraphBuilder b;
        const int left = b.Input(Spanning(type, 2), {batches[0], batches[1], 43, 35});
        const int right = b.Input(Spanning(type, 2), {5, transposed ? 21 : 35, transposed ? 35 : 21});
        b.Op("BATCH_MATMUL", {left, right}, Spanning(type, 30), ops::BatchMatMulAttrs{.transpose_right = transposed});
        ExpectPortableResults(b.Build());
      }
    }
  }
}

TEST_P(SimdLayers, Resize) {
  if (GetParam() == kInt16) GTEST_SKIP() << "It is not claimed";
  for (int i = 0; i < 30; ++i) {
    GraphBuilder b;
    const int x =
        b.Input(Spanning(GetParam(), 2), {Pick({1, 2}), Pick({1, 2, 7, 20}), Pick({1, 5, 33}), Pick({1, 3, 8, 21})});
    const int64_t mode = Pick({0, 1, 2});
    b.Op("RESIZE_BILINEAR", {x, b.Ints({PickNumber({1, 3, 14, 65}), PickNumber({1, 4, 10, 66})})},
         ops::ResizeAttrs{mode == 1, mode == 2});
    ExpectPortableResults(b.Build());
  }
}

TEST_P(SimdLayers, NormalizeAndSearchRows) {
  if (GetParam() == kInt16) GTEST_SKIP() << "It is not claimed";
  for (const int64_t width : {1, 2, 7, 8, 9, 15, 16, 17, 32, 33, 63, 64, 65, 100, 4096}) {
    SCOPED_TRACE(width);
    GraphBuilder b;
    const int x = b.Input(Spanning(GetParam(), 4), {Pick({1, 5, 40}), width});
    const Kind unit =
        GetParam() == kFloat32 ? Kind{} : Quantized(GetParam(), 1.0F / 256, GetParam() == kInt8 ? -128 : 0);
    b.Op("SOFTMAX", {x}, unit, ops::SoftmaxAttrs{1.5F});
    ExpectPortableResults(b.Build());
    if (GetParam() == kFloat32) continue;
    b.Op("ARG_MAX", {x, b.Ints({1})}, Kind{width % 2 == 0 ? kInt32 : kInt64});
    ExpectPortableResults(b.Build(), /*codes=*/0);
  }
}

TEST_P(SimdLayers, Move) {
  if (GetParam() == kInt16) GTEST_SKIP() << "It is not claimed";
  for (int i = 0; i < 40; ++i) {
    GraphBuilder b;
    const Shape shape = {Pick({1, 3, 17}), Pick({2, 4, 15, 16, 70}), Pick({1, 3, 5, 16, 33, 130})};
    std::vector<double> order = {0, 1, 2};
    std::ranges::shuffle(order, random);
    const int turned = b.Op("TRANSPOSE", {b.Input(Spanning(GetParam(), 2), shape), b.Ints(order)});
    const int joined = b.Op("CONCATENATION", {turned, turned}, ops::AxisAttrs{static_cast<int>(Pick({0, 1, 2}))});
    b.Op("PAD", {joined, b.Constant({kInt32}, {3, 2}, {0, 1, 0, 0, 2, PickNumber({0, 3})})});
    ExpectPortableResults(b.Build(), /*codes=*/0);
  }
}

TEST(Simd, RunsLstms) {
  for (const int64_t units : {1, 7, 8, 33, 200}) {
    for (const bool time_major : {false, true}) {
      SCOPED_TRACE(units);
      GraphBuilder b;
      const Kind matrices = time_major ? Kind() : Quantized(kInt8, 0.002F);
      std::vector<int> inputs(20, kNoTensor);
      inputs[0] = b.Input({}, {time_major ? 2 : 1, 3, 13});
      for (int gate = 0; gate < ops::kLstmGates; ++gate) {
        inputs[1 + gate] = b.RandomConstant(matrices, {units, 13});
        inputs[5 + gate] = b.RandomConstant(matrices, {units, units});
        inputs[12 + gate] = b.RandomConstant({}, {units});
      }
      for (const int state : {18, 19}) inputs[state] = b.State({}, {time_major ? 3 : 1, units});
      b.Op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, ops::RecurrentAttrs{.time_major = time_major, .cell_clip = 1.2F});
      ExpectPortableResults(b.Build());
      if (time_major) continue;
      b.graph().tensors[inputs[18]].type = kFloat16;
      EXPECT_THAT(BrokenRules(b.Build(), On({"simd"})), testing::ElementsAre("lstm.form"));
    }
  }
}

TEST(Simd, RefusesWeightsOfSixteenBits) {
  GraphBuilder b;
  b.Op("FULLY_CONNECTED", {b.Input(Spanning(kInt16, 1), {1, 4}), b.RandomConstant(Spanning(kInt16, 1), {2, 4})},
       ops::FullyConnectedAttrs{});
  EXPECT_THAT(BrokenRules(b.Build(), On({"simd"})), testing::ElementsAre("weights.type"));
}

TEST(Simd, MatchesThePortableKernelsOnEveryOperatorThatItClaims) { ExpectConformance(On({"simd"})); }

TEST(Simd, SharesTheCpuWithXnnpackWithoutARefusal) {
  GraphBuilder b;
  const int wide = b.Layer("CONV_2D", b.Input(Spanning(kInt16, 2), {1, 8, 8, 8}), {8, 1, 1, 8}, ops::ConvAttrs{});
  const int root = b.Op("FLOOR", {b.Input({}, {64})});
  Options options = On({"cpu"});
  options.strict = true;
  const Plan plan = ValueOf(Session::Create(b.Build({wide, root}), options)).plan();
  EXPECT_THAT(SegmentDelegates(plan), testing::UnorderedElementsAre("simd", "xnnpack"));
  EXPECT_THAT(plan.nodes, testing::Each(testing::Field(&PlannedNode::refusals, testing::IsEmpty())));
}

}  // namespace
}  // namespace allot::test
