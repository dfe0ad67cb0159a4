#include "core/ops/conversion.h"
#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "tests/support/needs.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr ops::ConvAttrs kValid = {ops::Padding::kValid, {2, 2}};

// The types of the nodes that are fused away, once the result is known to be right.
std::vector<std::string> Fused(const Model& model, const std::string& delegate = "xnnpack",
                               const std::string& chip = "") {
  Needs(delegate);
  Options options = On({delegate});
  options.npu = chip;
  Session session = ValueOf(Session::Create(model, options));
  SetRandomInputs(session);
  const Values output = RunAndRead(session)[0];
  EXPECT_LE(LargestDifference(output, RunRandomly(model, {.delegates = {"none"}, .optimize = false})[0]),
            output.info.type == kFloat32 ? 1e-4 : 1);
  std::vector<std::string> types;
  for (const PlannedNode& node : session.plan().nodes) {
    if (node.fused_into) types.push_back(node.type);
  }
  return types;
}

TEST(Fusion, ABatchNormalizedBlockBecomesOneLayer) {
  for (const char* delegate : {"xnnpack", "opencl"}) {
    for (const char* op : {"CONV_2D", "DEPTHWISE_CONV_2D"}) {
      GraphBuilder b;
      const int padded = b.Op("PAD", {b.Input({}, {1, 7, 8, 5}), b.Ints({0, 0, 2, 1, 0, 2, 0, 0})});
      const int conv = b.Layer(op, padded, {op[0] == 'C' ? 5 : 1, 3, 3, 5}, kValid);
      const int scaled = b.Op("MUL", {b.RandomConstant({}, {5}), conv}, ops::ArithmeticAttrs{});
      b.Op("RELU6", {b.Op("ADD", {scaled, b.RandomConstant({}, {1, 1, 1, 5})}, ops::ArithmeticAttrs{})});
      EXPECT_THAT(Fused(b.Build(), delegate), ElementsAre("PAD", "MUL", "ADD", "RELU6"));
    }
  }
}

TEST(Fusion, QuantizedPaddingIsARealZero) {
  GraphBuilder b;
  const int padded = b.Op("PAD", {b.Input(Spanning(kUInt8, 1), {1, 6, 6, 3}), b.Ints({0, 0, 1, 1, 1, 1, 0, 0})});
  b.Op("RELU", {b.Layer("CONV_2D", padded, {4, 3, 3, 3}, kValid)});
  for (const char* delegate : {"xnnpack", "npu", "opencl"})
    EXPECT_THAT(Fused(b.Build(), delegate), ElementsAre("PAD", "RELU"));
}

TEST(Fusion, LeavesAloneWhatItWouldChange) {
  GraphBuilder b;
  const int x = b.Input({}, {1, 5, 5, 2});
  const auto conv = [&](int input, ops::Activation activation = {}) {
    return b.Layer("CONV_2D", input, {2, 1, 1, 2}, ops::ConvAttrs{ops::Padding::kValid, {}, {}, activation});
  };
  const int shared = conv(x);
  EXPECT_THAT(Fused(b.Build({b.Op("RELU", {shared}), shared})), IsEmpty());
  b.Op("ADD", {conv(x, ops::Activation::kRelu), b.RandomConstant({}, {2})}, ops::ArithmeticAttrs{});
  EXPECT_THAT(Fused(b.Build()), IsEmpty());
  b.Op("MUL", {conv(x), b.RandomConstant({}, {5, 1})}, ops::ArithmeticAttrs{});
  EXPECT_THAT(Fused(b.Build()), IsEmpty());
  conv(b.Op("PAD", {b.Input({}, {1, 5, 5, 1}), b.Ints({0, 0, 0, 0, 0, 0, 0, 1})}));
  EXPECT_THAT(Fused(b.Build()), IsEmpty());
}

TEST(Fusion, AFakeQuantTakesAnActivationThatClampsNoMoreThanItDoes) {
  const auto fused = [](float min, float max) {
    GraphBuilder b;
    b.Op("FAKE_QUANT", {b.Op("RELU_N1_TO_1", {b.Input({}, {50})})}, ops::FakeQuantAttrs{min, max});
    return Fused(b.Build(), "none");
  };
  EXPECT_THAT(fused(0, 1), ElementsAre("RELU_N1_TO_1"));
  EXPECT_THAT(fused(0, 1.5F), IsEmpty());
  EXPECT_THAT(fused(-2, 1), IsEmpty());
}

TEST(Fusion, MustKeepTheDelegatesRules) {
  const auto fused = [](int64_t stride) {
    GraphBuilder b;
    const int padded = b.Op("PAD", {b.Input(Spanning(kInt8, 1), {1, 1, 15, 1}), b.Ints({0, 0, 0, 0, 1, 0, 0, 0})});
    b.Layer("CONV_2D", padded, {1, 1, 4, 1}, ops::ConvAttrs{ops::Padding::kValid, {1, stride}});
    return Fused(b.Build(), "npu", "ethos-u55");
  };
  EXPECT_THAT(fused(2), ElementsAre("PAD"));
  EXPECT_THAT(fused(4), IsEmpty()) << "with padding, the chip's stride is 3 at most";
}

}  // namespace
}  // namespace allot::test
