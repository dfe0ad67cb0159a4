#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/joining.h"
#include "core/ops/normalization.h"
#include "core/ops/pooling.h"
#include "core/ops/slicing.h"
#include "tests/support/conformance.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> Broken(const GraphBuilder& builder) { return BrokenRules(builder.Build(), On({"xnnpack"})); }

TEST(Xnnpack, MatchesThePortableKernels) { ExpectConformance(On({"xnnpack"})); }

TEST(Xnnpack, MatchesThePortableKernelsOnTwoThreads) { ExpectConformance({.delegates = {"xnnpack"}, .threads = 2}); }

TEST(Xnnpack, RunsAChainAsOneSegmentWithAnOutputInItsMiddle) {
  GraphBuilder b;
  const int x = b.Input({}, {1, 12, 12, 8});
  const int conv = b.Layer("CONV_2D", x, {8, 3, 3, 8}, ops::ConvAttrs{});
  const int sum = b.Op("ADD", {b.Op("RELU", {conv}), x});
  const Model model = b.Build({sum, conv});

  EXPECT_THAT(SegmentDelegates(ValueOf(Explain(model, On({"xnnpack"})))), ElementsAre("xnnpack"));
  const auto outputs = RunRandomly(model, On({"xnnpack"}));
  const auto expected = RunRandomly(model, On({"none"}));
  EXPECT_LT(LargestDifference(outputs[0], expected[0]), 1e-4);
  EXPECT_LT(LargestDifference(outputs[1], expected[1]), 1e-4);
}

TEST(Xnnpack, PassesOverResultsThatNobodyReads) {
  GraphBuilder b;
  const int x = b.Input({}, {2, 2});
  b.Op("ADD", {b.Op("TANH", {x}), b.State({}, {2, 2})});
  const int column = b.MultiOp("UNPACK", {x}, {{}, {}}, ops::AxisAttrs{1})[1];
  EXPECT_THAT(RunWith(b.Build({column}), {{1, 2, 3, 4}}, On({"xnnpack"}))[0].numbers, ElementsAre(2, 4));
  EXPECT_THAT(RunWith(b.Build({x}), {{1, 2, 3, 4}}, On({"xnnpack"}))[0].numbers, ElementsAre(1, 2, 3, 4));
}

TEST(Xnnpack, TakesWeightsStoredAsHalves) {
  GraphBuilder b;
  const int x = b.Input({}, {1, 1, 1, 2});
  b.Op("CONV_2D", {x, b.Op("DEQUANTIZE", {b.Constant({kFloat16}, {1, 1, 1, 2}, {0.5, -3})}, Kind{})}, ops::ConvAttrs{});
  Options strict = On({"xnnpack"});
  strict.strict = true;
  EXPECT_THAT(RunWith(b.Build(), {{4, 1}}, strict)[0].numbers, ElementsAre(-1));
}

TEST(Xnnpack, RefusesScaleRatiosJustOutsideItsRange) {
  const auto broken = [](float second_scale) {
    GraphBuilder b;
    b.Op("ADD", {b.Input(Quantized(kInt8, 1), {4}), b.Input(Quantized(kInt8, second_scale), {4})});
    return Broken(b);
  };
  EXPECT_THAT(broken(0x1p-10F), IsEmpty());
  EXPECT_THAT(broken(0x1p-11F), ElementsAre("scale.ratio"));
  EXPECT_THAT(broken(255), IsEmpty());
  EXPECT_THAT(broken(256), ElementsAre("scale.ratio"));
}

TEST(Xnnpack, NamesEveryRuleThatAPoolBreaks) {
  GraphBuilder b;
  b.Op("MAX_POOL_2D", {b.Input(Spanning(kInt8, 1), {1, 4, 4, 1})}, Spanning(kInt8, 2),
       ops::PoolAttrs{.stride = {2, 2}});
  EXPECT_THAT(Broken(b), ElementsAre("pool.size", "pool.stride", "quantization.same"));
}

TEST(Xnnpack, RefusesWhatItsApiCannotExpress) {
  GraphBuilder b;
  const int x = b.Input({}, {1, 4, 4, 2});
  b.Op("CONV_2D", {x, b.Input({}, {3, 1, 1, 2})}, ops::ConvAttrs{});
  EXPECT_THAT(Broken(b), ElementsAre("weights.constant"));
  b.Op("TRANSPOSE_CONV", {b.Ints({1, 9, 4, 3}), b.RandomConstant({}, {3, 1, 1, 2}), x}, Kind{}, ops::ConvAttrs{});
  EXPECT_THAT(Broken(b), ElementsAre("transposed.output"));
  b.Op("PADV2", {x, b.Ints({0, 0, 1, 1, 1, 1, 0, 0}), b.Input({}, {})});
  EXPECT_THAT(Broken(b), ElementsAre("pad.value"));
  b.Op("ADD", {b.Input({kInt8}, {2}), b.Input({kInt8}, {2})});
  EXPECT_THAT(Broken(b), ElementsAre("quantization.present"));
  b.Op("SOFTMAX", {x}, ops::SoftmaxAttrs{2});
  EXPECT_THAT(Broken(b), ElementsAre("softmax.beta"));
  b.Op("STRIDED_SLICE", {x, b.Ints({0, 0}), b.Ints({1, 4}), b.Ints({1, 2})}, ops::StridedSliceAttrs{});
  EXPECT_THAT(Broken(b), ElementsAre("slice.step"));
  b.Op("CONCATENATION", {x, b.Input({}, {1, 4, 4, 0})}, ops::AxisAttrs{3});
  EXPECT_THAT(Broken(b), ElementsAre("tensor.empty"));
  b.Op("ABS", {b.Input({}, Shape(7, 1))});
  EXPECT_THAT(Broken(b), ElementsAre("rank.max"));
}

}  // namespace
}  // namespace allot::test
