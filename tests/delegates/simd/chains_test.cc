#include <limits>

#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/reduction.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "tests/delegates/simd/matching.h"

namespace allot::test {
namespace {

using enum DataType;

int FusedCount(const Model& model) {
  const Plan plan = ValueOf(Explain(model, On({"simd"})));
  return static_cast<int>(
      std::ranges::count_if(plan.nodes, [](const PlannedNode& node) { return node.fused_into.has_value(); }));
}

int Swish(GraphBuilder& b, int x) {
  const DataType type = b.KindOf(x).type;
  const Kind unit = type == kFloat32 ? Kind{} : Quantized(type, 1.0F / 256, type == kInt8 ? -128 : 0);
  return b.Op("MUL", {x, b.Op("LOGISTIC", {x}, unit)}, b.KindOf(x), ops::ArithmeticAttrs{});
}

TEST(SimdChains, FollowEachKindOfLayer) {
  struct Case {
    const char* type;
    Shape input, weights;
  };
  const Case cases[] = {
      {"CONV_2D", {2, 13, 17, 24}, {24, 1, 1, 24}},          {"CONV_2D", {1, 3, 5, 200}, {200, 1, 1, 200}},
      {"CONV_2D", {1, 24, 25, 48}, {48, 3, 3, 48}},          {"CONV_2D", {1, 6, 37, 3}, {3, 3, 9, 3}},
      {"DEPTHWISE_CONV_2D", {1, 40, 30, 20}, {1, 3, 3, 20}}, {"DEPTHWISE_CONV_2D", {1, 7, 7, 330}, {1, 5, 5, 330}},
  };
  for (const DataType type : {kFloat32, kInt8, kUInt8}) {
    for (const Case& layer : cases) {
      SCOPED_TRACE(std::string(Name(type)) + ToString(layer.weights));
      GraphBuilder b;
      const int x = b.Input(Spanning(type, 2), layer.input);
      const int gate = b.Input(Spanning(type, 1), {layer.input[3]});
      const int active = Swish(b, b.Layer(layer.type, x, layer.weights, ops::ConvAttrs{}));
      const int sum = b.Op("SUB", {x, b.Op("MUL", {active, gate}, ops::ArithmeticAttrs{})}, Spanning(type, 16),
                           ops::ArithmeticAttrs{});
      b.Op("ADD", {sum, b.RandomConstant(Spanning(type, 1), {})}, ops::ArithmeticAttrs{ops::Activation::kRelu});
      EXPECT_EQ(FusedCount(b.Build()), 5);
      ExpectPortableResults(b.Build(), /*codes=*/3);  // One for each stage that rounds in its own way.
    }
  }
}

// A chain rounds where its nodes do, so it must give what they give one by one on the same delegate.
void ExpectResultsOfItsNodes(const Model& model, int fused) {
  EXPECT_EQ(FusedCount(model), fused);
  const Values apart =
      RunRandomly(model, {.delegates = {"simd"}, .tuning = "none", .threads = 1, .optimize = false})[0];
  for (const int threads : {1, 3}) {
    const Values together = RunRandomly(model, {.delegates = {"simd"}, .tuning = "none", .threads = threads})[0];
    EXPECT_LE(LargestDifference(together, apart), AllowedDifference(apart, 1)) << threads << " threads";
  }
}

TEST(SimdChains, RunInvertedResidualBlocks) {
  std::mt19937 random(1);
  const auto pick = [&](std::initializer_list<int64_t> choices) { return choices.begin()[random() % choices.size()]; };
  for (int i = 0; i < 90; ++i) {
    SCOPED_TRACE(i);
    GraphBuilder b(i);
    const int64_t depth = pick({3, 8, 13});
    const int64_t wide = pick({16, 24, 72, 136});
    const int64_t first_filter = pick({1, 1, 3});
    const bool large = i % 2 == 0;
    const int x = b.Input(
        Spanning(std::array{kFloat32, kInt8, kUInt8}[i % 3], 2),
        {pick({1, 2}), large ? pick({54, 61}) : pick({9, 14, 20}), large ? pick({56, 57}) : pick({9, 14}), depth});
    int last = b.Layer("CONV_2D", x, {wide, first_filter, first_filter, depth},
                       ops::ConvAttrs{.activation = ops::Activation::kRelu6});
    const bool swishes = pick({0, 1}) == 1;
    if (swishes) last = Swish(b, last);
    const int64_t stride = pick({1, 1, 2, 3});
    last = b.Layer("DEPTHWISE_CONV_2D", last, {1, pick({1, 3, 5}), pick({3, 5}), wide},
                   ops::ConvAttrs{static_cast<ops::Padding>(pick({0, 1})), {stride, stride}, {pick({1, 1, 2}), 1}});
    if (large) b.Layer("CONV_2D", last, {depth, 1, 1, wide}, ops::ConvAttrs{});
    ExpectResultsOfItsNodes(b.Build(), 1 + (swishes ? 2 : 0) + (large ? 1 : 0));
  }
}

TEST(SimdChains, GateAndProjectOrResizeAndSearch) {
  for (const DataType type : {kFloat32, kInt8}) {
    GraphBuilder b;
    const int x = b.Input(Spanning(type, 2), {2, 20, 19, 40});
    const int gated = b.Op("MUL", {x, b.Input(Spanning(type, 1), {2, 1, 1, 40})}, ops::ArithmeticAttrs{});
    b.Op("ADD", {b.Layer("CONV_2D", gated, {12, 1, 1, 40}, ops::ConvAttrs{}), b.Input(Spanning(type, 1), {20, 19, 1})},
         ops::ArithmeticAttrs{});
    EXPECT_EQ(FusedCount(b.Build()), 2);
    ExpectPortableResults(b.Build(), /*codes=*/3);
  }
  GraphBuilder b;
  const int scores =
      b.Op("RESIZE_BILINEAR", {b.Input(Spanning(kUInt8, 2), {1, 9, 9, 21}), b.Ints({65, 65})}, ops::ResizeAttrs{});
  b.Op("ARG_MAX", {scores, b.Ints({3})}, Kind{kInt64});
  ExpectResultsOfItsNodes(b.Build(), 1);
}

TEST(SimdChains, RunAttentionFromProductToProduct) {
  for (const DataType type : {kFloat32, kInt8}) {
    for (const double tokens : {5, 67, 150}) {
      GraphBuilder b;
      const auto input = [&](const Shape& shape) { return b.Input(Spanning(type, 1), shape); };
      const auto count = static_cast<int64_t>(tokens);
      const int scores = b.Op("BATCH_MATMUL", {input({6, count, 20}), input({6, count, 20})}, Spanning(type, 8),
                              ops::BatchMatMulAttrs{.transpose_right = true});
      const int by_head = b.Op("RESHAPE", {scores, b.Ints({2, 3, tokens, tokens})}, ops::ReshapeAttrs{});
      const int masked = b.Op("ADD", {by_head, input({2, 1, 1, count})}, ops::ArithmeticAttrs{});
      const int shares =
          b.Op("SOFTMAX", {masked}, type == kInt8 ? Quantized(type, 1.0F / 256, -128) : Kind(), ops::SoftmaxAttrs{});
      b.Op("BATCH_MATMUL", {shares, input({2, 3, count, 20})}, Spanning(type, 1), ops::BatchMatMulAttrs{});
      ExpectResultsOfItsNodes(b.Build(), 4);
      if (type == kFloat32) ExpectPortableResults(b.Build());
    }
  }
}

TEST(SimdChains, DoNotSkipATensorThatALaterLayerStillNeeds) {
  GraphBuilder b;
  const int wide = b.Layer("CONV_2D", b.Input({}, {1, 20, 20, 8}), {16, 1, 1, 8}, ops::ConvAttrs{});
  b.Op("ADD", {b.Layer("DEPTHWISE_CONV_2D", wide, {1, 3, 3, 16}, ops::ConvAttrs{}), wide}, ops::ArithmeticAttrs{});
  ExpectResultsOfItsNodes(b.Build(), 1);
}

TEST(SimdChains, MakeOneExactTableOfAnyFunctionOfOneCode) {
  GraphBuilder b;
  const int x = b.Input(Spanning(kInt8, 4), {3, 1111});
  const int shifted = b.Op("ADD", {x, b.RandomConstant(Spanning(kInt8, 1), {1})}, ops::ArithmeticAttrs{});
  b.Op("HARD_SWISH", {b.Op("MUL", {Swish(b, shifted), x}, ops::ArithmeticAttrs{})});
  EXPECT_EQ(FusedCount(b.Build()), 4);
  ExpectPortableResults(b.Build(), /*codes=*/0);
}

TEST(SimdChains, EndAtAResultThatOthersRead) {
  GraphBuilder b;
  const int x = b.Input({}, {1, 4, 4, 8});
  const int conv = b.Layer("CONV_2D", x, {8, 1, 1, 8}, ops::ConvAttrs{});
  const int active = b.Op("HARD_SWISH", {conv});
  const int last = b.Op("LOGISTIC", {active});
  EXPECT_EQ(FusedCount(b.Build({last})), 2);
  EXPECT_EQ(FusedCount(b.Build({last, active})), 1);
  ExpectPortableResults(b.Build({last, active}));
  b.Op("ADD", {last, conv}, ops::ArithmeticAttrs{});  // In place, `conv` would be gone by now.
  ExpectPortableResults(b.Build());
}

TEST(SimdChains, NormalizeInEachSpelling) {
  enum Spelling { kTensorFlow, kByDifference, kCenterFirst, kDividing, kRms };
  for (const Spelling spelling : {kTensorFlow, kByDifference, kCenterFirst, kDividing, kRms}) {
    for (const int64_t width : {2, 7, 32, 45, 200}) {
      SCOPED_TRACE(testing::Message() << spelling << " " << width);
      GraphBuilder b;
      const auto op = [&](const char* type, int x, int y) { return b.Op(type, {x, y}, ops::ArithmeticAttrs{}); };
      const auto mean = [&](int x) { return b.Op("MEAN", {x, b.Ints({-1})}, ops::ReduceAttrs{true}); };
      const auto variance = [&](int squares) { return op("ADD", mean(squares), b.Constant({}, {}, {0.01})); };
      const int x = b.Layer("FULLY_CONNECTED", b.Input({}, {67, 16}), {width, 16}, ops::FullyConnectedAttrs{});
      const int gamma = b.RandomConstant({}, {width});
      const int centre = spelling == kRms ? x : mean(x);
      if (spelling <= kByDifference) {
        const int inverse = b.Op("RSQRT", {variance(b.Op("SQUARED_DIFFERENCE", {x, centre}))});
        const int factor = spelling == kTensorFlow ? op("MUL", inverse, gamma) : op("SUB", x, centre);
        const int scaled = op("MUL", spelling == kTensorFlow ? x : inverse, factor);
        if (spelling == kTensorFlow)
          op("ADD", scaled, op("SUB", b.RandomConstant({}, {width}), op("MUL", centre, factor)));
      } else {
        const int y = spelling == kRms ? x : op("SUB", x, centre);
        const int spread = variance(spelling == kDividing ? b.Op("SQUARE", {y}) : op("MUL", y, y));
        op("MUL", spelling == kDividing ? op("DIV", y, b.Op("SQRT", {spread})) : op("MUL", y, b.Op("RSQRT", {spread})),
           gamma);
      }
      EXPECT_EQ(FusedCount(b.Build()), std::ssize(b.graph().nodes) - 1);
      ExpectPortableResults(b.Build());
      ExpectResultsOfItsNodes(b.Build(), FusedCount(b.Build()));
    }
  }
}

TEST(SimdChains, SqueezeAndExcite) {
  for (const DataType type : {kFloat32, kInt8, kUInt8}) {
    for (const Shape& shape : {Shape{2, 37, 35, 8}, Shape{1, 7, 7, 40}, Shape{1, 20, 17, 13}}) {
      for (const int64_t wide : {20, 72, 136}) {
        SCOPED_TRACE(testing::Message() << Name(type) << ToString(shape) << wide);
        GraphBuilder b;
        const int expanded =
            b.Layer("CONV_2D", b.Input(Spanning(type, 2), shape), {wide, 1, 1, shape[3]}, ops::ConvAttrs{});
        const int x = b.Op("HARD_SWISH", {b.Layer("DEPTHWISE_CONV_2D", expanded, {1, 3, 3, wide}, ops::ConvAttrs{})});
        const int pooled = b.Op("MEAN", {x, b.Ints({1, 2})}, Spanning(type, 4), ops::ReduceAttrs{});
        const int pixel = b.Op("RESHAPE", {pooled, b.Ints({-1, 1, 1, static_cast<double>(wide)})}, ops::ReshapeAttrs{});
        const int squeezed = b.Op("HARD_SWISH", {b.Layer("CONV_2D", pixel, {6, 1, 1, wide}, ops::ConvAttrs{})});
        const int gate =
            b.Op("LOGISTIC", {b.Layer("CONV_2D", squeezed, {wide, 1, 1, 6}, ops::ConvAttrs{})}, Spanning(type, 1));
        const int gated = b.Op("MUL", {x, gate}, ops::ArithmeticAttrs{});
        const bool projects = shape[1] > 7;
        const int last = projects ? b.Layer("CONV_2D", gated, {8, 1, 1, wide}, ops::ConvAttrs{}) : gated;
        // An expansion joins in if its channels fill whole vectors, and nothing else reads it.
        const bool expands = wide == 72;
        ExpectResultsOfItsNodes(expands ? b.Build() : b.Build({last, expanded}),
                                8 + (projects ? 1 : 0) + (expands ? 1 : 0));
      }
    }
  }
}

TEST(SimdChains, AverageAnyNeighbouringAxes) {
  for (const DataType type : {kFloat32, kInt8, kUInt8}) {
    for (const std::vector<double>& axes : {std::vector<double>{0}, {1, 2}, {2}, {3}, {0, 1, 2, 3}}) {
      for (const int64_t channels : {1, 7, 8, 33, 200}) {
        GraphBuilder b;
        const int x = b.Input(Spanning(type, 2), {2, 13, 11, channels});
        b.Op("MEAN", {b.Op("ADD", {x, b.Constant(Spanning(type, 2), {}, {1})}, ops::ArithmeticAttrs{}), b.Ints(axes)},
             Spanning(type, 1.5F), ops::ReduceAttrs{});
        ExpectPortableResults(b.Build());
      }
    }
  }
}

TEST(SimdChains, WaitForAnOperandThatIsComputedAfterTheirFirstNode) {
  GraphBuilder b;
  const int x = b.Input({}, {1, 4, 4, 8});
  const int first = b.Layer("CONV_2D", x, {8, 1, 1, 8}, ops::ConvAttrs{});
  b.Op("ADD", {first, b.Layer("CONV_2D", x, {8, 3, 3, 8}, ops::ConvAttrs{})}, ops::ArithmeticAttrs{});
  EXPECT_EQ(FusedCount(b.Build()), 1);
  ExpectPortableResults(b.Build());
}

TEST(SimdChains, KeepNanAndHandleHugeValues) {
  const std::vector<double> values = {std::numeric_limits<double>::quiet_NaN(), 1e30, -1e30, 200, -200, 0};
  for (const char* type : {"LOGISTIC", "HARD_SWISH"}) {
    GraphBuilder b;
    b.Op(type, {b.Input({}, {6})});
    const std::vector<double> results = RunWith(b.Build(), {values}, On({"simd"}))[0].numbers;
    const std::vector<double> expected = RunWith(b.Build(), {values})[0].numbers;
    EXPECT_TRUE(std::isnan(results[0])) << type;
    for (size_t i = 1; i < values.size(); ++i)
      EXPECT_NEAR(results[i], expected[i], 1e-6 * std::fabs(expected[i])) << type;
  }
}

}  // namespace
}  // namespace allot::test
