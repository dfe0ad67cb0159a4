#include <cmath>
#include <random>

#include "core/ops/matrix.h"
#include "core/ops/pooling.h"
#include "core/quantization.h"
#include "kernels/portable/conversion.h"
#include "kernels/portable/fixed_point.h"
#include "tests/support/operator_cases.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using kernels::Multiplier;
using testing::ElementsAre;

Model FloatTwin(const Model& model) {
  Module module = model.module();
  for (Tensor& tensor : module.graphs[0].tensors) {
    if (tensor.quantization.empty()) continue;
    if (tensor.constant) tensor.constant = {ValueOf(kernels::FloatValues(tensor))};
    tensor.type = kFloat32;
    tensor.quantization = {};
  }
  return Model(std::move(module));
}

std::vector<double> Reals(TensorView tensor) {
  std::vector<double> numbers = Numbers(tensor);
  const Quantization& quantization = tensor.info().quantization;
  for (double& number : numbers) number = quantization.scale() * static_cast<float>(number - quantization.zero_point());
  return numbers;
}

// The float kernels are checked against known values, and the integer ones against them.
TEST(QuantizedKernels, AgreeWithFloatOnTheSameRealValues) {
  for (const DataType type : {kInt8, kUInt8, kInt16}) {
    for (const auto& [name, model] : OperatorCases(type)) {
      SCOPED_TRACE(name);
      Session session = ValueOf(Session::Create(model, On({"none"})));
      SetRandomInputs(session);
      std::vector<std::vector<double>> reals(session.input_count());
      for (size_t i = 0; i < reals.size(); ++i) reals[i] = Reals(session.input(i));
      std::vector<Values> outputs = RunAndRead(session);

      const bool converts = session.plan().nodes[0].type.ends_with("QUANTIZE");
      for (size_t i = 0; i < outputs.size(); ++i) {
        Values expected = {outputs[i].info, converts ? reals[0] : RunWith(FloatTwin(model), reals)[i].numbers};
        const bool quantized = !expected.info.quantization.empty();
        for (double& number : expected.numbers)
          number = quantized ? Quantizer(expected.info).Quantize(static_cast<float>(number)) : number;
        // 16-bit layers keep 15 bits of their multiplier, and resizes 11 of their weights.
        const bool resizes = session.plan().nodes[0].type == "RESIZE_BILINEAR";
        EXPECT_LE(LargestDifference(outputs[i], expected), !quantized ? 0 : type != kInt16 ? 1 : resizes ? 32 : 2);
      }
    }
  }
}

TEST(Multiplier, RoundsTwiceAsGemmlowpDoes) {
  const Multiplier quarter = Multiplier::From(0.25);
  EXPECT_EQ(quarter.mantissa, 1 << 30);
  EXPECT_EQ(quarter.exponent, -1);
  EXPECT_EQ(quarter.Apply(int32_t{5}), 2);  // 2.5 becomes 3, and then 1.5 becomes 2.
  EXPECT_EQ(quarter.Apply(int32_t{-5}), -1);
  EXPECT_EQ(quarter.Apply(int32_t{-6}), -2);
  EXPECT_EQ(quarter.ApplyRoundingOnce(5), 1);
  EXPECT_EQ(Multiplier::From(1e30).Apply(int32_t{-1000}), -(1 << 30));
}

TEST(Multiplier, IsCloseToTheRealProduct) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 10'000; ++trial) {
    const double real = std::ldexp(1 + static_cast<double>(random() % 1000) / 1000, -static_cast<int>(random() % 20));
    const int32_t value = static_cast<int32_t>(random() % 2'000'001) - 1'000'000;
    ASSERT_NEAR(Multiplier::From(real).Apply(value), real * value, 0.751);
    ASSERT_NEAR(Multiplier::From(real).ApplyRoundingOnce(value), real * value, 0.501);
  }
}

TEST(QuantizedKernels, LayersRoundTwiceAndPoolsAwayFromZero) {
  GraphBuilder layer;
  const Kind unit = Quantized(kInt8, 1);
  layer.Op("FULLY_CONNECTED", {layer.Input(unit, {3, 1}), layer.Constant(unit, {1, 1}, {1})}, Quantized(kInt8, 4, 10),
           ops::FullyConnectedAttrs{});
  EXPECT_THAT(RunWith(layer.Build(), {{5, -5, -6}})[0].numbers, ElementsAre(12, 9, 8));

  GraphBuilder pool;
  pool.Op("AVERAGE_POOL_2D", {pool.Input(unit, {1, 1, 4, 1})}, ops::PoolAttrs{ops::Padding::kValid, {1, 2}, {1, 2}});
  EXPECT_THAT(RunWith(pool.Build(), {{1, 2, -1, -2}})[0].numbers, ElementsAre(2, -2));
}

TEST(QuantizedKernels, ConvertPerChannel) {
  GraphBuilder b;
  const int codes = b.Op("QUANTIZE", {b.Input({}, {2, 2})}, Kind{kInt8, {{0.5F, 2}, {0, 1}, 1}});
  b.graph().tensors[codes].shape = {2, 2};
  const auto outputs = RunWith(b.Build({codes, b.Op("DEQUANTIZE", {codes}, Kind{})}), {{1, 5, 100, -4}});
  EXPECT_THAT(outputs[0].numbers, ElementsAre(2, 4, 127, -1));
  EXPECT_THAT(outputs[1].numbers, ElementsAre(1, 6, 63.5, -4));
}

TEST(FloatFallback, RunsAQuantizedOperatorThatHasOnlyAFloatKernel) {
  GraphBuilder b;
  b.Op("SQRT", {b.Input(Quantized(kInt8, 2, -10), {2})}, Quantized(kInt8, 0.5F, 3));
  const PlannedNode node = ValueOf(Explain(b.Build(), On({"none"}))).nodes[0];
  EXPECT_EQ(node.own_precision, Precision::kInt8);
  EXPECT_EQ(node.precision, Precision::kFloat32);
  EXPECT_THAT(RunWith(b.Build(), {{-2, 40}})[0].numbers, ElementsAre(11, 23));
}

TEST(FloatFallback, ExpandsDynamicRangeWeights) {
  GraphBuilder b;
  b.Op("FULLY_CONNECTED", {b.Input({}, {1, 2}), b.Constant({kInt8, {{0.5F, 2}, {0, 0}}}, {2, 2}, {1, 2, 3, 4})},
       ops::FullyConnectedAttrs{});
  EXPECT_THAT(RunWith(b.Build(), {{1, 10}})[0].numbers, ElementsAre(10.5, 86));
}

}  // namespace
}  // namespace allot::test
