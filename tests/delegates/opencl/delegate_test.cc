#include "delegates/opencl/delegate.h"

#include <array>
#include <cmath>
#include <future>

#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/joining.h"
#include "core/ops/matrix.h"
#include "core/ops/pooling.h"
#include "core/ops/reduction.h"
#include "tests/delegates/opencl/on_device.h"
#include "tests/support/conformance.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using ops::Activation;
using ops::Padding;
using testing::ElementsAre;

std::vector<Values> Compute(const Model& model, const std::vector<std::vector<double>>& inputs) {
  Session session = ValueOf(Session::Create(model, On({"opencl"})));
  SetInputs(session, inputs);
  return RunOnDevice(session);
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
    ExpectRightOnDevice(b.Build({logits, joined, sum, mean, average}));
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
  ExpectRightOnDevice(b.Build(products));
}

TEST(OpenCl, MovesElementsOfEverySize) {
  for (const DataType type : {kBool, kFloat16, kInt64}) {
    SCOPED_TRACE(Name(type));
    GraphBuilder b;
    const int tiled = b.Op("TILE", {b.Input({type}, Shape(6, 2)), b.Ints({2, 2, 2, 2, 2, 2})});
    const int reversed = b.Op("REVERSE_V2", {b.Input({type}, {3, 21}), b.Ints({1})});
    const int padded = b.Op("PAD", {reversed, b.Ints({1, 0, 0, 2})});
    const int filled = b.Op("PADV2", {padded, b.Ints({0, 1, 1, 0}), b.Input({type}, {})});
    ExpectRightOnDevice(b.Build({tiled, filled}));
  }
}

TEST(OpenCl, JoinsAnEmptyConstant) {
  GraphBuilder b;
  b.Op("CONCATENATION", {b.Ints({}), b.Input({kInt32}, {2})}, ops::AxisAttrs{});
  EXPECT_THAT(Compute(b.Build(), {{4, 5}})[0].numbers, ElementsAre(4, 5));
}

TEST(OpenCl, WrapsInt32Around) {
  GraphBuilder b;
  b.Op("ADD", {b.Input({kInt32}, {2}), b.Ints({1})});
  EXPECT_THAT(Compute(b.Build(), {{INT32_MAX - 1, INT32_MAX}})[0].numbers, ElementsAre(INT32_MAX, INT32_MIN));
}

TEST(OpenCl, QuantizesHalvesAwayFromZeroAndSaturates) {
  GraphBuilder b;
  b.Op("QUANTIZE", {b.Input({}, {5})}, Quantized(kInt8, 2, 10));
  EXPECT_THAT(Compute(b.Build(), {{1, -1, 1e30, -INFINITY, NAN}})[0].numbers, ElementsAre(11, 9, 127, -128, -128));
}

TEST(OpenCl, KeepsNanThroughAFusedActivation) {
  GraphBuilder b;
  b.Op("ADD", {b.Input({}, {3}), b.Constant({}, {}, {1})}, ops::ArithmeticAttrs{Activation::kRelu6});
  EXPECT_THAT(Compute(b.Build(), {{NAN, INFINITY, -2}})[0].numbers, ElementsAre(testing::IsNan(), 6, 0));
}

TEST(OpenCl, SumsFloatsWithoutLosingSmallTerms) {
  GraphBuilder b;
  b.Op("SUM", {b.Input({}, {2, 3}), b.Ints({1})}, ops::ReduceAttrs{});
  EXPECT_THAT(Compute(b.Build(), {{1e10, 1, -1e10, 1, INFINITY, 1}})[0].numbers, ElementsAre(1, INFINITY));
}

TEST(OpenCl, TakesConstantsStoredAsHalves) {
  GraphBuilder b;
  const auto halves = [&](const Shape& shape, const std::vector<double>& numbers) {
    return b.Op("DEQUANTIZE", {b.Constant({kFloat16}, shape, numbers)}, Kind{});
  };
  const int conv = b.Op("CONV_2D", {b.Input({}, {1, 1, 1, 2}), halves({1, 1, 1, 2}, {0.5, -3})}, ops::ConvAttrs{});
  b.Op("MUL", {conv, halves({1}, {0.25})});
  EXPECT_THAT(Compute(b.Build(), {{4, 1}})[0].numbers, ElementsAre(-0.25));
}

TEST(OpenCl, CompilesOnSeveralThreadsAndItsKernelsOutliveIt) {
  GraphBuilder b;
  b.Op("NEG", {b.Input({}, {1})});
  Graph graph = ValueOf(b.BuildModule()).graphs[0];
  graph.tensors[graph.outputs[0]].shape = {1};

  auto delegate = opencl::MakeDelegate({.any_device = true});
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

TEST(OpenCl, ReportsABadIndexAndRunsOnAfterIt) {
  GraphBuilder b;
  b.Op("GATHER", {b.Constant({}, {3}, {10, 20, 30}), b.Input({kInt64}, {2})}, ops::GatherAttrs{});
  Session session = ValueOf(Session::Create(b.Build(), On({"opencl"})));
  for (const double index : {-1.0, 3.0, 0x1p32}) {
    SetInputs(session, {{0, index}});
    const Status status = session.Run();
    ASSERT_TRUE(FailsWith(status, "an index is out of range for the dimensions [3]"));
    EXPECT_EQ(status.error().code, ErrorCode::kInvalidInput);
  }
  SetInputs(session, {{2, 0}});
  EXPECT_THAT(RunOnDevice(session)[0].numbers, ElementsAre(30, 10));
}

TEST(OpenCl, DividesIntegersAsThePortableKernelsDo) {
  GraphBuilder b;
  const int x = b.Op("SUB", {b.Input({kInt32}, {7, 3}), b.Ints({6})});
  const int divisors = b.Ints({1, 2, 3});
  ExpectRightOnDevice(
      b.Build({b.Op("DIV", {x, divisors}), b.Op("FLOOR_DIV", {x, divisors}), b.Op("FLOOR_MOD", {x, divisors})}));
}

TEST(OpenCl, FloorsAQuotientJustBelowAWholeNumber) {
  GraphBuilder b;
  b.Op("FLOOR_DIV", {b.Input({}, {5}), b.Input({}, {5})});
  EXPECT_THAT(Compute(b.Build(), {{1, -6, 6, 1, -1e-9}, {0.1, 3, -3, 0, 1}})[0].numbers,
              ElementsAre(9, -2, -2, INFINITY, -1));
}

TEST(OpenCl, CombinesAndReducesBooleans) {
  GraphBuilder b;
  const int x = b.Input({kBool}, {9, 3});
  const int either = b.Op("LOGICAL_OR", {x, b.Op("LOGICAL_AND", {b.Input({kBool}, {9, 1}), b.Input({kBool}, {3})})});
  ExpectRightOnDevice(b.Build({b.Op("REDUCE_ALL", {either, b.Ints({1})}, ops::ReduceAttrs{}),
                               b.Op("REDUCE_ANY", {x, b.Ints({1})}, ops::ReduceAttrs{})}));
}

TEST(OpenCl, ConvolvesWithWeightsThatAreComputed) {
  GraphBuilder b;
  const Kind kind = Spanning(kUInt8, 1);
  const int x = b.Input(kind, {1, 4, 5, 6});
  ExpectRightOnDevice(
      b.Build({b.Op("CONV_2D", {x, b.Input(kind, {18, 2, 3, 3})}, Spanning(kUInt8, 4), ops::ConvAttrs{}),
               b.Op("DEPTHWISE_CONV_2D", {x, b.Input(kind, {1, 3, 3, 6})}, ops::ConvAttrs{})}));
}

TEST(OpenCl, StoresFloatsAsHalvesOnlyWhenAllowedAndSumsInFloat32) {
  GraphBuilder b;
  const int padded = b.Op("PAD", {b.Input({}, {3}), b.Ints({1, 0})});
  const Model model =
      b.Build({b.Op("REVERSE_V2", {padded, b.Ints({0})}), b.Op("SUM", {padded, b.Ints({0})}, ops::ReduceAttrs{})});
  for (const bool halves : {false, true}) {
    Options options = On({"opencl"});
    options.allow_fp16 = halves;
    Session session = ValueOf(Session::Create(model, options));
    SetInputs(session, {{60'000, 60'000, 2049}});
    const std::vector<Values> outputs = RunOnDevice(session);
    const double stored = halves ? 2048 : 2049;
    EXPECT_THAT(outputs[0].numbers, ElementsAre(stored, 60'000, 60'000, 0));
    EXPECT_THAT(outputs[1].numbers, ElementsAre(120'000 + stored));
    EXPECT_EQ(session.plan().nodes[0].precision, halves ? Precision::kFloat16 : Precision::kFloat32);
  }
}

}  // namespace
}  // namespace allot::test
