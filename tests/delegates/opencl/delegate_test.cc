#include "delegates/opencl/delegate.h"

#include <array>
#include <cmath>
#include <future>

#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/joining.h"
#include "core/ops/matrix.h"
#include "core/ops/pooling.h"
#include "core/ops/reduction.h"
#include "tests/support/conformance.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using ops::Activation;
using ops::Padding;
using testing::ElementsAre;

// Fails the test unless the whole model runs on the device, as one segment.
std::vector<Values> RunOnDevice(Session& session) {
  std::vector<Values> outputs = RunAndRead(session);
  EXPECT_THAT(SegmentDelegates(session.plan()), ElementsAre("opencl"));
  return outputs;
}

std::vector<Values> RunOnDevice(const Model& model, const std::vector<std::vector<double>>& inputs) {
  Session session = ValueOf(Session::Create(model, On({"opencl"})));
  SetInputs(session, inputs);
  return RunOnDevice(session);
}

// The second run would show a constant that the first one overwrote.
void ExpectThePortableKernelsBits(const Model& model) {
  Session session = ValueOf(Session::Create(model, On({"opencl"})));
  for (const uint32_t seed : {1, 2}) {
    SetRandomInputs(session, seed);
    const std::vector<Values> outputs = RunOnDevice(session);
    const std::vector<Values> expected = RunRandomly(model, On({"none"}), seed);
    for (size_t i = 0; i < outputs.size(); ++i) EXPECT_EQ(LargestDifference(outputs[i], expected[i]), 0) << i;
  }
}

TEST(OpenCl, MatchesThePortableKernels) { ExpectConformance(On({"opencl"})); }

TEST(OpenCl, RunsAQuantizedNetworkBitForBit) {
  for (const DataType type : {kInt8, kUInt8}) {
    SCOPED_TRACE(Name(type));
    GraphBuilder b;
    const Kind kind = Spanning(type, 1);
    const int x = b.Input(kind, {2, 9, 11, 6});
    const int grouped = b.Layer("CONV_2D", x, {38, 3, 3, 3}, ops::ConvAttrs{});
    const int depthwise = b.Layer("DEPTHWISE_CONV_2D", grouped, {1, 3, 3, 38}, ops::ConvAttrs{});
    const int sum = b.Op("ADD", {depthwise, grouped});
    const int mean = b.Op("MEAN", {sum, b.Ints({1, 2})}, Spanning(type, 4), ops::ReduceAttrs{true});
    const int product = b.Op("MUL", {sum, mean});
    const int difference = b.Op("SUB", {b.RandomConstant(kind, {38}), product}, b.KindOf(product));
    const int average = b.Op("AVERAGE_POOL_2D", {difference}, ops::PoolAttrs{Padding::kSame, {2, 2}, {2, 3}});
    const int most = b.Op("MAX_POOL_2D", {average}, ops::PoolAttrs{Padding::kSame, {2, 2}, {3, 3}});
    const int logits = b.Layer("FULLY_CONNECTED", most, {21, 38}, ops::FullyConnectedAttrs{});
    const int joined = b.Op("CONCATENATION", {sum, grouped}, ops::AxisAttrs{3});
    ExpectThePortableKernelsBits(b.Build({logits, joined, sum, mean, average}));
  }
}

TEST(OpenCl, RequantizesByAnyFactorBitForBit) {
  GraphBuilder b;
  const int x = b.Input(Quantized(kInt8, 1), {4096});
  const int y = b.Input(Quantized(kInt8, 1), {4096});
  std::vector<int> products;
  // Shifts that saturate, that land on halves, and that leave nothing.
  for (const float scale : {0x1p-40F, 0x1p-20F, 0.3F, 1.0F, 2.0F, 128.0F, 0x1p31F, 0x1p40F}) {
    products.push_back(b.Op("MUL", {x, y}, Quantized(kInt8, scale, 3)));
  }
  ExpectThePortableKernelsBits(b.Build(products));
}

TEST(OpenCl, MovesElementsOfEverySize) {
  for (const DataType type : {kBool, kFloat16, kInt64}) {
    SCOPED_TRACE(Name(type));
    GraphBuilder b;
    const int tiled = b.Op("TILE", {b.Input({type}, Shape(6, 2)), b.Ints({2, 2, 2, 2, 2, 2})});
    const int reversed = b.Op("REVERSE_V2", {b.Input({type}, {3, 21}), b.Ints({1})});
    const int padded = b.Op("PAD", {reversed, b.Ints({1, 0, 0, 2})});
    const int filled = b.Op("PADV2", {padded, b.Ints({0, 1, 1, 0}), b.Input({type}, {})});
    ExpectThePortableKernelsBits(b.Build({tiled, filled}));
  }
}

TEST(OpenCl, JoinsAnEmptyConstant) {
  GraphBuilder b;
  b.Op("CONCATENATION", {b.Ints({}), b.Input({kInt32}, {2})}, ops::AxisAttrs{});
  EXPECT_THAT(RunOnDevice(b.Build(), {{4, 5}})[0].numbers, ElementsAre(4, 5));
}

TEST(OpenCl, WrapsInt32Around) {
  GraphBuilder b;
  b.Op("ADD", {b.Input({kInt32}, {2}), b.Ints({1})});
  EXPECT_THAT(RunOnDevice(b.Build(), {{INT32_MAX - 1, INT32_MAX}})[0].numbers, ElementsAre(INT32_MAX, INT32_MIN));
}

TEST(OpenCl, QuantizesHalvesAwayFromZeroAndSaturates) {
  GraphBuilder b;
  b.Op("QUANTIZE", {b.Input({}, {5})}, Quantized(kInt8, 2, 10));
  EXPECT_THAT(RunOnDevice(b.Build(), {{1, -1, 1e30, -INFINITY, NAN}})[0].numbers, ElementsAre(11, 9, 127, -128, -128));
}

TEST(OpenCl, KeepsNanThroughAFusedActivation) {
  GraphBuilder b;
  b.Op("ADD", {b.Input({}, {3}), b.Constant({}, {}, {1})}, ops::ArithmeticAttrs{Activation::kRelu6});
  EXPECT_THAT(RunOnDevice(b.Build(), {{NAN, INFINITY, -2}})[0].numbers, ElementsAre(testing::IsNan(), 6, 0));
}

TEST(OpenCl, SumsFloatsWithoutLosingSmallTerms) {
  GraphBuilder b;
  b.Op("SUM", {b.Input({}, {2, 3}), b.Ints({1})}, ops::ReduceAttrs{});
  EXPECT_THAT(RunOnDevice(b.Build(), {{1e10, 1, -1e10, 1, INFINITY, 1}})[0].numbers, ElementsAre(1, INFINITY));
}

TEST(OpenCl, TakesConstantsStoredAsHalves) {
  GraphBuilder b;
  const auto halves = [&](const Shape& shape, const std::vector<double>& numbers) {
    return b.Op("DEQUANTIZE", {b.Constant({kFloat16}, shape, numbers)}, Kind{});
  };
  const int conv = b.Op("CONV_2D", {b.Input({}, {1, 1, 1, 2}), halves({1, 1, 1, 2}, {0.5, -3})}, ops::ConvAttrs{});
  b.Op("MUL", {conv, halves({1}, {0.25})});
  EXPECT_THAT(RunOnDevice(b.Build(), {{4, 1}})[0].numbers, ElementsAre(-0.25));
}

TEST(OpenCl, CompilesOnSeveralThreadsAndItsKernelsOutliveIt) {
  GraphBuilder b;
  b.Op("NEG", {b.Input({}, {1})});
  Graph graph = ValueOf(b.BuildModule()).graphs[0];
  graph.tensors[graph.outputs[0]].shape = {1};

  auto delegate = opencl::MakeDelegate(/*any_device=*/true);
  ASSERT_TRUE(Succeeds(delegate->Open()));
  ParallelFor serial;
  std::array<std::future<Result<Kernel>>, 4> kernels;
  for (auto& kernel : kernels)
    kernel = std::async(std::launch::async, [&] { return delegate->Compile(graph, serial); });
  for (const auto& kernel : kernels) kernel.wait();
  delegate.reset();

  for (auto& kernel : kernels) {
    float input = 3;
    float output = 0;
    std::byte* const inputs[] = {reinterpret_cast<std::byte*>(&input)};
    std::byte* const outputs[] = {reinterpret_cast<std::byte*>(&output)};
    EXPECT_TRUE(Succeeds(ValueOf(kernel.get()).run({inputs, outputs, nullptr, serial})));
    EXPECT_EQ(output, -3);
  }
}

TEST(OpenCl, AHugeValueDoesNotDisturbTheSinesBesideIt) {
  for (const char* op : {"SIN", "COS"}) {
    GraphBuilder b;
    b.Op(op, {b.Input({}, {3})});
    const std::vector<std::vector<double>> inputs = {{0.001, 1e30, -0.004}};
    EXPECT_LT(LargestDifference(RunWith(b.Build(), inputs, On({"opencl"}))[0], RunWith(b.Build(), inputs)[0]), 1e-6);
  }
}

}  // namespace
}  // namespace allot::test
