#include "allot/tools/quantize.h"

#include <algorithm>

#include "allot/tools/edit.h"
#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/joining.h"
#include "edit/quantize/histogram.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace allot::test {
namespace {

using enum QuantizeMode;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr int64_t kDepth = 32;
const Shape kInput = {1, 6, 6, kDepth};

int Layer(GraphBuilder& g, int x) { return g.Layer("CONV_2D", x, {kDepth, 1, 1, kDepth}, ops::ConvAttrs()); }
int Times(GraphBuilder& g, int x, const std::vector<double>& factors) {
  return g.Op("MUL", {x, g.Constant({}, {std::ssize(factors)}, factors)}, ops::ArithmeticAttrs());
}

// As from ONNX: with a batch norm and a ReLU of their own.
Model Network() {
  GraphBuilder g;
  const int normalized = g.Op("ADD", {Times(g, Layer(g, g.Input({}, kInput)), {1.5}), g.RandomConstant({}, {kDepth})},
                              ops::ArithmeticAttrs());
  Layer(g, g.Op("RELU", {normalized}));
  return g.Build();
}

// Boxes in pixels beside scores, with the channels first.
Model Head() {
  GraphBuilder g;
  const int x = g.Input({}, kInput);
  g.Op("CONCATENATION", {Times(g, Layer(g, x), {300}), g.Op("LOGISTIC", {Layer(g, x)})}, ops::AxisAttrs{3});
  g.Op("TRANSPOSE", {g.graph().nodes.back().outputs[0], g.Ints({0, 3, 1, 2})});
  return g.Build();
}

// One channel between two of its layers is so large that the others get few codes.
Model WithOutlier() {
  GraphBuilder g;
  std::vector<double> up(kDepth, 1);
  std::vector<double> down(kDepth, 1);
  down[0] = 1 / (up[0] = 200);
  const int wide = Times(g, Layer(g, Layer(g, g.Input({}, kInput))), up);
  Layer(g, Layer(g, Times(g, g.Op("ABS", {wide}), down)));
  return g.Build();
}

std::vector<std::string> Types(const Model& model) {
  const Graph& graph = model.module().graphs[0];
  std::vector<std::string> types;
  for (const Node& node : graph.nodes) types.emplace_back(NodeView(graph, node).type());
  return types;
}

class QuantizeTest : public testing::Test {
 protected:
  // With 16 random samples in one array.
  QuantizeOptions Calibrated(QuantizeMode mode, const TensorInfo& input = {.shape = kInput}) {
    Array stack = {input};
    stack.info.shape[0] = 16;
    stack.bytes.resize(stack.info.byte_size());
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
    FillRandomly({stack.info, stack.bytes.data()}, random);
    const std::vector<std::byte> file = ValueOf(EncodeNpy(stack.view()));
    return {.mode = mode,
            .calibration = folder_.Write("samples.npy", {reinterpret_cast<const char*>(file.data()), file.size()})};
  }

  // As a fraction of the peak, on an input that the calibration did not see.
  static double Difference(const Model& a, const Model& b) {
    const Values expected = RunRandomly(b, On({"none"}))[0];
    const auto [low, high] = std::ranges::minmax(expected.numbers);
    return LargestDifference(RunRandomly(a, On({"none"}))[0], expected) / std::max(-low, high);
  }

  TemporaryFolder folder_;
};

TEST_F(QuantizeTest, EveryModeIsSmallerAndClose) {
  const Model model = Network();
  const size_t bytes = ValueOf(EncodeModel(model)).size();
  for (const auto& [mode, bound] : {std::pair(kInt8, 0.03), {kInt16x8, 0.01}, {kDynamicRange, 0.01}, {kFp16, 0.001}}) {
    const QuantizeReport report = ValueOf(Quantize(model, Calibrated(mode)));
    EXPECT_LT(report.bytes, bytes * 3 / 4);
    EXPECT_EQ(report.samples, 16);
    EXPECT_GT(report.errors.at(0).error, 0);
    EXPECT_LT(report.errors.at(0).error, bound);
    EXPECT_LT(Difference(report.model, model), bound);
  }
}

TEST_F(QuantizeTest, FusesAndGivesEachChannelAScale) {
  QuantizeOptions options = Calibrated(kInt8);
  EXPECT_THAT(Types(ValueOf(Quantize(Network(), options)).model),
              ElementsAre("QUANTIZE", "CONV_2D", "CONV_2D", "DEQUANTIZE"));
  options.io_type = DataType::kUInt8;
  const Model model = ValueOf(Quantize(Network(), options)).model;
  EXPECT_THAT(Types(model), ElementsAre("QUANTIZE", "CONV_2D", "CONV_2D", "QUANTIZE"));
  EXPECT_EQ(model.inputs()[0].type, DataType::kUInt8);
  EXPECT_EQ(model.outputs()[0].type, DataType::kUInt8);
  EXPECT_EQ(model.outputs()[0].name, Network().outputs()[0].name);
  const Graph& graph = model.module().graphs[0];
  EXPECT_EQ(NodeView(graph, graph.nodes[1]).input(1).quantization.scales.size(), kDepth);
}

TEST_F(QuantizeTest, GivesTheSameFileOnAnyNumberOfThreads) {
  QuantizeOptions options = Calibrated(kInt8);
  options.method = CalibrationMethod::kKl;
  const auto file = [&](int threads) {
    return ValueOf(EncodeModel(ValueOf(Quantize(Network(), options, {.threads = threads})).model));
  };
  EXPECT_EQ(file(1), file(4));
}

TEST_F(QuantizeTest, TheOperandsOfAJoinShareItsScale) {
  GraphBuilder g;
  const int x = g.Input({}, kInput);
  g.Op("CONCATENATION", {Times(g, Layer(g, x), {3}), Layer(g, x)}, ops::AxisAttrs{3});
  QuantizeOptions options = Calibrated(kInt8);
  options.io_type = DataType::kInt8;
  EXPECT_THAT(Types(ValueOf(Quantize(g.Build(), options)).model), ElementsAre("CONV_2D", "CONV_2D", "CONCATENATION"));
}

TEST_F(QuantizeTest, ScoresSurviveBesideBoxes) {
  QuantizeOptions options = Calibrated(kInt8);
  const QuantizeReport joined = ValueOf(Quantize(Head(), options));
  EXPECT_THAT(joined.kept.at(0).label, HasSubstr("CONCATENATION"));
  EXPECT_LT(joined.errors.at(0).error, 0.03);

  options.io_type = DataType::kInt8;
  const QuantizeReport split = ValueOf(Quantize(Head(), options));
  ASSERT_EQ(split.model.outputs().size(), 2);
  EXPECT_EQ(split.model.outputs()[1].quantization.scale(), 1.0F / 256);
  EXPECT_EQ(split.model.outputs()[1].shape, Shape({1, kDepth, 6, 6}));
  EXPECT_THAT(split.warnings, ElementsAre(HasSubstr("is split into")));
  EXPECT_LT(split.errors.at(0).error, 0.03);
}

TEST_F(QuantizeTest, QuantizesAnEmbeddingTable) {
  GraphBuilder g;
  g.Op("GATHER", {g.RandomConstant({}, {256, kDepth}), g.Input({DataType::kInt32}, {1, 5})}, ops::GatherAttrs());
  for (const QuantizeMode mode : {kInt8, kDynamicRange}) {
    const QuantizeReport report =
        ValueOf(Quantize(g.Build(), Calibrated(mode, {.type = DataType::kInt32, .shape = {1, 5}})));
    EXPECT_LT(report.bytes, 2 * 256 * kDepth);
    EXPECT_LT(Difference(report.model, g.Build()), 0.01);
  }
}

TEST_F(QuantizeTest, AZeroOperandIsNoCoarserThanTheResult) {
  GraphBuilder g;
  g.Op("SUB", {g.Constant({}, {}, {0}), Layer(g, g.Input({}, kInput))}, ops::ArithmeticAttrs());
  const Model model = ValueOf(Quantize(g.Build(), Calibrated(kInt16x8))).model;
  const NodeView difference(model.module().graphs[0], model.module().graphs[0].nodes.at(2));
  EXPECT_EQ(difference.input(0).quantization.scale(), difference.output().quantization.scale());
}

TEST_F(QuantizeTest, DivisionsNegationsAndSquaresMakeNoFloatBreak) {
  GraphBuilder g;
  const int negated = g.Op("NEG", {g.Op("SQUARE", {Layer(g, g.Input({}, kInput))})});
  g.Op("DIV", {negated, g.Constant({}, {}, {8})}, ops::ArithmeticAttrs());
  const QuantizeReport report = ValueOf(Quantize(g.Build(), Calibrated(kInt8)));
  EXPECT_TRUE(report.audit.float_breaks.empty());
  EXPECT_LT(Difference(report.model, g.Build()), 0.05);
}

TEST_F(QuantizeTest, KeepsWhatMatchesInFloat) {
  QuantizeOptions options = Calibrated(kInt8);
  options.keep_float = {"conv_2d"};
  EXPECT_LT(Difference(ValueOf(Quantize(Network(), options)).model, Network()), 1e-5);
  options.keep_float = {"CONV2D"};
  EXPECT_TRUE(FailsWith(Quantize(Network(), options), "did you mean 'CONV_2D'"));
}

TEST_F(QuantizeTest, MaxErrorSparesOnlyTheHarmfulLayers) {
  QuantizeOptions options = Calibrated(kInt8);
  ASSERT_GT(ValueOf(Quantize(WithOutlier(), options)).errors.at(0).error, 0.1);
  options.max_error = 0.05;
  const QuantizeReport report = ValueOf(Quantize(WithOutlier(), options));
  EXPECT_LE(report.errors.at(0).error, 0.05);
  ASSERT_EQ(report.audit.float_breaks.size(), 1);
  EXPECT_EQ(report.audit.float_breaks[0].kind, FloatBreak::Kind::kIsland);

  // These layers are cheaper than the crossings of an island.
  const QuantizeReport on_npu = ValueOf(Quantize(WithOutlier(), options, {.npu = "rk3588"}));
  EXPECT_LE(on_npu.errors.at(0).error, 0.05);
  EXPECT_EQ(std::ranges::count(on_npu.plan.segments, Device::kNpu, &Segment::device), 1);
  EXPECT_LT(on_npu.plan.estimated_us, ValueOf(Explain(report.model, {.npu = "rk3588"})).estimated_us);
}

TEST_F(QuantizeTest, RefusesWhatCannotWork) {
  EXPECT_TRUE(FailsWith(Quantize(Network(), {}), "needs --calibration"));
  EXPECT_TRUE(FailsWith(Quantize(Network(), {kFp16, DataType::kInt8}), "does not go with fp16"));
  const Model quantized = ValueOf(Quantize(Network(), Calibrated(kInt8))).model;
  EXPECT_TRUE(FailsWith(Quantize(quantized, {kFp16}), "quantized already"));
}

TEST(AssumeQuantized, PlacesEveryOperatorOfTheFileOnTheNpu) {
  const Plan plan = ValueOf(Explain(ValueOf(AssumeQuantized(Network(), kInt8)), {.npu = "rk3588"}));
  EXPECT_THAT(SegmentDelegates(plan), ElementsAre("npu"));
  ASSERT_EQ(plan.operators.size(), 5);
  for (const PlannedOperator& op : plan.operators)
    EXPECT_EQ(plan.nodes.at(op.node.value()).precision, Precision::kInt8);
  EXPECT_THAT(SegmentDelegates(ValueOf(Explain(Network(), {.npu = "rk3588"}))), Not(Contains("npu")));
}

TEST(Histogram, CutsOutliersAndKeepsTheBulk) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::normal_distribution<float> normal;
  std::vector<float> values(200'000);
  for (float& value : values) value = normal(random);
  values[0] = 30;
  edit::Histogram histogram({-6, 30});
  histogram.Add(values);
  EXPECT_NEAR(histogram.Percentile(99.9).min, -3.09, 0.1);
  EXPECT_NEAR(histogram.Percentile(99.9).max, 3.09, 0.1);
  EXPECT_EQ(histogram.Percentile(100).max, 30);
  EXPECT_NEAR(histogram.LeastDivergent(256).max, 4.5, 1.5);
}

}  // namespace
}  // namespace allot::test
