#include <cmath>

#include "core/ops/convolution.h"
#include "core/ops/matrix.h"
#include "tests/support/conformance.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using testing::ElementsAre;

Options WithFp16() {
  Options options = On({"npu"});
  options.allow_fp16 = true;
  return options;
}

double ModelledUs(DataType type, int64_t channels) {
  GraphBuilder b;
  b.Layer("CONV_2D", b.Input(Spanning(type, 1), {1, 60, 60, channels}), {channels, 3, 3, channels}, ops::ConvAttrs{});
  return ValueOf(Explain(b.Build(), WithFp16())).nodes[0].estimated_us;
}

TEST(NpuSimulator, IntegerLayersAreExactAndFloatOnesClose) {
  ExpectConformance(WithFp16(), {.codes = 0, .of_float_peak = 4e-3});
}

TEST(NpuSimulator, FloatRunsOnlyWhenFp16IsAllowed) {
  GraphBuilder b;
  b.Op("RELU", {b.Input({}, {1})});
  EXPECT_THAT(BrokenRules(b.Build(), On({"npu"})), ElementsAre("precision.fp16"));
  EXPECT_THAT(RunWith(b.Build(), {{2049}}, On({"npu"}))[0].numbers, ElementsAre(2049));
  EXPECT_EQ(ValueOf(Explain(b.Build(), WithFp16())).nodes[0].precision, Precision::kFloat16);
  EXPECT_THAT(RunWith(b.Build(), {{2049}}, WithFp16())[0].numbers, ElementsAre(2048));
}

TEST(NpuSimulator, RoundsWeightsAndEveryLayerToHalves) {
  GraphBuilder b;
  const int product = b.Op("MUL", {b.Input({}, {2}), b.Constant({}, {2}, {2049, 1000})});
  b.Op("MUL", {product, b.Constant({}, {}, {0.5})});
  // 2049 is no half, and 100,000 overflows although the final 50,000 would not.
  EXPECT_THAT(RunWith(b.Build(), {{1, 100}}, WithFp16())[0].numbers, ElementsAre(1024, INFINITY));
}

TEST(NpuSimulator, TimeFollowsTheCycleCount) {
  // 518,400 cycles, as the vendor's compiler prints for this layer, at 82% of 1 GHz, and 5 us for the layer.
  EXPECT_NEAR(ModelledUs(DataType::kInt8, 128), 518.4 / 0.82 + 5, 0.01);
  EXPECT_EQ(ModelledUs(DataType::kInt8, 97), ModelledUs(DataType::kInt8, 128));
  EXPECT_NEAR(ModelledUs(DataType::kFloat32, 128), 2 * 518.4 / 0.82 + 5, 0.01);
}

TEST(NpuSimulator, ProductsAndTransposedConvolutionsCountCyclesByTheirOutput) {
  const Kind codes = Spanning(DataType::kInt8, 1);
  GraphBuilder b;
  const int product =
      b.Op("BATCH_MATMUL", {b.Input(codes, {256, 1024}), b.Input(codes, {1024, 256})}, ops::BatchMatMulAttrs{});
  const int picture = b.Op(
      "TRANSPOSE_CONV", {b.Ints({1, 60, 60, 128}), b.Input(codes, {128, 3, 3, 128}), b.Input(codes, {1, 30, 30, 128})},
      codes, ops::ConvAttrs{.stride = {2, 2}});
  const Plan plan = ValueOf(Explain(b.Build({product, picture}), WithFp16()));
  EXPECT_NEAR(plan.nodes[0].estimated_us, 256 * (1024 / 32.0) * (256 / 32.0) / 820 + 5, 0.01);
  EXPECT_EQ(plan.nodes[1].estimated_us, ModelledUs(DataType::kInt8, 128));
}

TEST(NpuSimulator, ItsTimeIsLabelledSimulated) {
  GraphBuilder b;
  b.Op("EXP", {b.Op("RELU", {b.Input(Spanning(DataType::kInt8, 1), {8})})});
  Session session = ValueOf(Session::Create(b.Build(), On({"npu"})));
  Profile profile;
  ASSERT_TRUE(Succeeds(session.Run(&profile)));
  EXPECT_TRUE(session.plan().simulated());
  ASSERT_THAT(SegmentDelegates(session.plan()), ElementsAre("npu", "fallback"));
  EXPECT_TRUE(profile.segments[0].simulated);
  EXPECT_EQ(profile.segments[0].us, session.plan().segments[0].estimated_us);
  EXPECT_FALSE(profile.segments[1].simulated);
}

}  // namespace
}  // namespace allot::test
