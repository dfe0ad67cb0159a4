#include "core/ops/convolution.h"
#include "core/ops/joining.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/pooling.h"
#include "core/ops/reduction.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr int64_t kMaxTerms = 1 << 23;

std::vector<std::string> Broken(const GraphBuilder& builder) { return BrokenRules(builder.Build(), On({"opencl"})); }

std::vector<std::string> BrokenBy(const std::string& type, const Kind& from, const Shape& shape, const Kind& to,
                                  std::any attributes = {}) {
  GraphBuilder b;
  const int output = b.Op(type, {b.Input(from, shape)}, to, std::move(attributes));
  b.graph().tensors[output].shape = shape;  // Per-axis scales are validated before shapes are inferred.
  return Broken(b);
}

TEST(OpenClRules, LimitRankAndSize) {
  const Kind codes = Spanning(kInt8, 1);
  const auto broken = [&](const Shape& shape) { return BrokenBy("RELU", codes, shape, codes); };
  EXPECT_THAT(broken(Shape(6, 2)), IsEmpty());
  EXPECT_THAT(broken(Shape(7, 2)), ElementsAre("rank.max"));
  EXPECT_THAT(broken({3, 1}), IsEmpty());
  EXPECT_THAT(broken({3, 0}), ElementsAre("tensor.empty"));
  EXPECT_THAT(broken({1 << 30}), IsEmpty());
  EXPECT_THAT(broken({(1 << 30) + 1}), ElementsAre("tensor.size"));
}

TEST(OpenClRules, WantConstantWeightsAndBias) {
  const std::tuple<const char*, Shape, std::any> layers[] = {{"CONV_2D", {2, 1, 1, 2}, ops::ConvAttrs{}},
                                                             {"DEPTHWISE_CONV_2D", {1, 1, 1, 2}, ops::ConvAttrs{}},
                                                             {"FULLY_CONNECTED", {2, 2}, ops::FullyConnectedAttrs{}}};
  for (const auto& [type, shape, attributes] : layers) {
    SCOPED_TRACE(type);
    GraphBuilder b;
    const int x = b.Input({}, {1, 4, 4, 2});
    b.Op(type, {x, b.RandomConstant({}, shape), b.RandomConstant({}, {2})}, attributes);
    EXPECT_THAT(Broken(b), IsEmpty());
    b.Op(type, {x, b.Input({}, shape)}, attributes);
    EXPECT_THAT(Broken(b), ElementsAre("weights.constant"));
    b.Op(type, {x, b.RandomConstant({}, shape), b.Input({}, {2})}, attributes);
    EXPECT_THAT(Broken(b), ElementsAre("weights.constant"));
  }
}

TEST(OpenClRules, LimitTheWindow) {
  const auto pool = [](int64_t width) {
    return BrokenBy("AVERAGE_POOL_2D", {}, {1, 2, 2, 1}, {}, ops::PoolAttrs{.filter = {2, width}});
  };
  EXPECT_THAT(pool(kMaxTerms / 2), IsEmpty());
  EXPECT_THAT(pool(kMaxTerms / 2 + 1), ElementsAre("window.max"));

  const auto convolution = [](int64_t dilation) {
    GraphBuilder b;
    b.Layer("CONV_2D", b.Input({}, {1, 2, 2, 1}), {1, 1, 2, 1}, ops::ConvAttrs{.dilation = {1, dilation}});
    return Broken(b);
  };
  EXPECT_THAT(convolution(kMaxTerms - 1), IsEmpty());
  EXPECT_THAT(convolution(kMaxTerms), ElementsAre("window.max"));
}

TEST(OpenClRules, LimitSumsOfCodesOnly) {
  const auto broken = [](DataType type, int64_t terms) {
    GraphBuilder b;
    b.Op("MEAN", {b.Input(Spanning(type, 1), {2, terms}), b.Ints({1})}, ops::ReduceAttrs{});
    return Broken(b);
  };
  EXPECT_THAT(broken(kUInt8, kMaxTerms), IsEmpty());
  EXPECT_THAT(broken(kUInt8, kMaxTerms + 1), ElementsAre("reduce.terms"));
  EXPECT_THAT(broken(kFloat32, kMaxTerms + 1), IsEmpty());
}

TEST(OpenClRules, WantOneScaleInConversions) {
  const Kind per_tensor = Quantized(kInt8, 1);
  const Kind per_axis = {kInt8, {{1, 2}, {0, 0}}};
  EXPECT_THAT(BrokenBy("QUANTIZE", {}, {2}, per_tensor), IsEmpty());
  EXPECT_THAT(BrokenBy("QUANTIZE", {}, {2}, per_axis), ElementsAre("quantization.per_tensor"));
  EXPECT_THAT(BrokenBy("DEQUANTIZE", per_tensor, {2}, {}), IsEmpty());
  EXPECT_THAT(BrokenBy("DEQUANTIZE", per_axis, {2}, {}), ElementsAre("quantization.per_tensor"));
}

TEST(OpenClRules, RefuseInt16OnEitherSide) {
  const Kind narrow = Spanning(kInt8, 1);
  const Kind wide = Spanning(kInt16, 1);
  EXPECT_THAT(BrokenBy("QUANTIZE", Spanning(kUInt8, 1), {2}, narrow), IsEmpty());
  EXPECT_THAT(BrokenBy("QUANTIZE", wide, {2}, narrow), ElementsAre("quantization.8bit"));
  EXPECT_THAT(BrokenBy("SOFTMAX", narrow, {2}, narrow, ops::SoftmaxAttrs{}), IsEmpty());
  EXPECT_THAT(BrokenBy("SOFTMAX", narrow, {2}, wide, ops::SoftmaxAttrs{}), ElementsAre("quantization.8bit"));
}

TEST(OpenClRules, RequantizeOnlyBytesWhenJoining) {
  const auto broken = [](DataType type, float second_peak) {
    GraphBuilder b;
    b.Op("CONCATENATION", {b.Input(Spanning(type, 1), {2}), b.Input(Spanning(type, second_peak), {2})},
         ops::AxisAttrs{});
    return Broken(b);
  };
  EXPECT_THAT(broken(kInt8, 2), IsEmpty());
  EXPECT_THAT(broken(kInt16, 1), IsEmpty());
  EXPECT_THAT(broken(kInt16, 2), ElementsAre("quantization.same"));
}

TEST(OpenClRules, TakeExpOnlyInFloat) {
  EXPECT_THAT(BrokenBy("EXP", {}, {2}, {}), IsEmpty());
  EXPECT_THAT(BrokenBy("EXP", Spanning(kInt8, 1), {2}, Spanning(kInt8, 3)), ElementsAre("precision.unsupported"));
}

}  // namespace
}  // namespace allot::test
