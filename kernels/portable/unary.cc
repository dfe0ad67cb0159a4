#include <cmath>
#include <numbers>

#include "core/ops/elementwise.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/elementwise.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/wrapping.h"

namespace allot::kernels {
namespace {

// A float32 function. Codes go through it while the kernel is prepared, into a table.
template <typename Function>
Result<Kernel> PrepareFunction(const NodeView& node, Function function) {
  if (node.input().type == DataType::kFloat32) return Mapping<float>(node, function);
  const auto on_codes = [&, in = Quantizer(node.input()), out = Quantizer(node.output())](int32_t code) {
    return out.Quantize(function(in.Dequantize(code)));
  };
  return LookingUp(node, Tabulate(node.input().type, on_codes));
}

template <typename Function>
Operator RealFunction(std::string name, PrecisionSet precisions, Function function) {
  return {ops::Unary(std::move(name)), precisions,
          [function](const NodeView& node) { return PrepareFunction(node, function); }};
}

// A function of plain integers too.
template <typename Function>
Operator Numeric(std::string name, Function function) {
  return {ops::Unary(std::move(name)), kFloat | kIndices, [function](const NodeView& node) {
            return ForType<float, int32_t, int64_t>(node.input().type,
                                                    [&]<typename T>(T) { return Mapping<T>(node, function); });
          }};
}

// An activation that only clamps needs no table, and so takes 16-bit codes too.
Operator Clamping(std::string name, Range<float> range) {
  return {ops::Unary(std::move(name)), kFloat | kQuantized, [range](const NodeView& node) -> Result<Kernel> {
            if (node.input().type == DataType::kFloat32)
              return Mapping<float>(node, [range](float x) { return range.Clamp(x); });
            Requantizer requantize(node.input(), node.output());
            requantize.codes = Quantizer(node.output()).Quantize(range);
            if (node.input().type == DataType::kInt16) return Mapping<int16_t>(node, requantize);
            return LookingUp(node, Tabulate(node.input().type, requantize));
          }};
}

Result<Kernel> PrepareLeakyRelu(const NodeView& node) {
  const float alpha = node.attrs<ops::LeakyReluAttrs>().alpha;
  if (node.input().type == DataType::kFloat32 || !std::isfinite(alpha)) {
    return PrepareFunction(node, [alpha](float x) { return x > 0 ? x : alpha * x; });
  }
  const auto on_codes = [positive = Requantizer(node.input(), node.output()),
                         negative = Requantizer(node.input(), node.output(), alpha)](int32_t code) {
    return code >= positive.from_zero_point ? positive(code) : negative(code);
  };
  return LookingUp(node, Tabulate(node.input().type, on_codes));
}

Result<Kernel> PrepareGelu(const NodeView& node) {
  using std::numbers::sqrt2_v;
  if (!node.attrs<ops::GeluAttrs>().approximate) {
    return PrepareFunction(node, [](float x) { return 0.5F * x * std::erfc(-x / sqrt2_v<float>); });
  }
  return PrepareFunction(node, [](float x) {
    constexpr float kSqrtTwoOverPi = sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
    return 0.5F * x * (1 + std::tanh(kSqrtTwoOverPi * (x + 0.044715F * x * x * x)));
  });
}

Result<Kernel> PrepareSign(const NodeView& node) {
  return ForType<float, double, int32_t, int64_t>(
      node.input().type, [&]<typename T>(T) { return Mapping<T>(node, [](T x) { return (x > 0) - (x < 0); }); });
}

Result<Kernel> PrepareBucketize(const NodeView& node) {
  return ForType<float, double, int32_t, int64_t>(node.input().type, [&]<typename T>(T) {
    return Mapping<T, int32_t>(node, [boundaries = node.attrs<ops::BucketizeAttrs>().boundaries](T x) {
      // As in LiteRT, an integer is rounded to float first.
      const auto value = static_cast<std::common_type_t<T, float>>(x);
      return std::upper_bound(boundaries.begin(), boundaries.end(), value) - boundaries.begin();
    });
  });
}

}  // namespace

constexpr PrecisionSet kTabulated = kFloat | kQuantized8;
ALLOT_OPERATOR("RELU", Clamping(name, ops::ClampRange(ops::Activation::kRelu)));
ALLOT_OPERATOR("RELU6", Clamping(name, {0, 6}));
ALLOT_OPERATOR("RELU_N1_TO_1", Clamping(name, {-1, 1}));
ALLOT_OPERATOR("RELU_0_TO_1", Clamping(name, {0, 1}));
ALLOT_OPERATOR("LEAKY_RELU", {ops::Unary(name), kTabulated, PrepareLeakyRelu});
ALLOT_OPERATOR("GELU", {ops::Unary(name), kTabulated, PrepareGelu});
ALLOT_OPERATOR("LOGISTIC", RealFunction(name, kTabulated, [](float x) { return 1 / (1 + std::exp(-x)); }));
ALLOT_OPERATOR("TANH", RealFunction(name, kTabulated, [](float x) { return std::tanh(x); }));
ALLOT_OPERATOR("ELU", RealFunction(name, kTabulated, [](float x) { return x < 0 ? std::expm1(x) : x; }));
ALLOT_OPERATOR("HARD_SWISH",
               RealFunction(name, kTabulated, [](float x) { return x * std::clamp(x + 3, 0.0F, 6.0F) / 6; }));

constexpr PrecisionSet kWithDoubles = kFloat | kIndices | PrecisionSet{Precision::kFloat64};
ALLOT_OPERATOR("SIGN", {ops::Unary(name), kWithDoubles, PrepareSign});
ALLOT_OPERATOR("BUCKETIZE", {ops::Bucketize(), kWithDoubles, PrepareBucketize});
ALLOT_OPERATOR("ABS", Numeric(name, []<typename T>(T x) { return x < 0 ? Negated(x) : x; }));
ALLOT_OPERATOR("NEG", Numeric(name, [](auto x) { return Negated(x); }));
ALLOT_OPERATOR("SQUARE", Numeric(name, [](auto x) { return Times(x, x); }));
ALLOT_OPERATOR("CEIL", RealFunction(name, kFloat, [](float x) { return std::ceil(x); }));
ALLOT_OPERATOR("COS", RealFunction(name, kFloat, [](float x) { return std::cos(x); }));
ALLOT_OPERATOR("ERF", RealFunction(name, kFloat, [](float x) { return std::erf(x); }));
ALLOT_OPERATOR("EXP", RealFunction(name, kFloat, [](float x) { return std::exp(x); }));
ALLOT_OPERATOR("FLOOR", RealFunction(name, kFloat, [](float x) { return std::floor(x); }));
ALLOT_OPERATOR("LOG", RealFunction(name, kFloat, [](float x) { return std::log(x); }));
ALLOT_OPERATOR("ROUND", RealFunction(name, kFloat, [](float x) { return std::nearbyint(x); }));
ALLOT_OPERATOR("RSQRT", RealFunction(name, kFloat, [](float x) { return 1 / std::sqrt(x); }));
ALLOT_OPERATOR("SIN", RealFunction(name, kFloat, [](float x) { return std::sin(x); }));
ALLOT_OPERATOR("SQRT", RealFunction(name, kFloat, [](float x) { return std::sqrt(x); }));

}  // namespace allot::kernels
