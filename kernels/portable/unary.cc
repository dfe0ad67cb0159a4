#include <cmath>
#include <numbers>

#include "core/ops/elementwise.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/elementwise.h"
#include "kernels/portable/families.h"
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

void AddActivations(Registry& registry) {
  constexpr PrecisionSet kTabulated = kFloat | kQuantized8;
  registry.Add(Clamping("RELU", ops::ClampRange(ops::Activation::kRelu)));
  registry.Add(Clamping("RELU6", {0, 6}));
  registry.Add(Clamping("RELU_N1_TO_1", {-1, 1}));
  registry.Add(Clamping("RELU_0_TO_1", {0, 1}));
  registry.Add({ops::Unary("LEAKY_RELU"), kTabulated, PrepareLeakyRelu});
  registry.Add({ops::Unary("GELU"), kTabulated, PrepareGelu});
  registry.Add(RealFunction("LOGISTIC", kTabulated, [](float x) { return 1 / (1 + std::exp(-x)); }));
  registry.Add(RealFunction("TANH", kTabulated, [](float x) { return std::tanh(x); }));
  registry.Add(RealFunction("ELU", kTabulated, [](float x) { return x < 0 ? std::expm1(x) : x; }));
  registry.Add(RealFunction("HARD_SWISH", kTabulated, [](float x) { return x * std::clamp(x + 3, 0.0F, 6.0F) / 6; }));
}

}  // namespace

void AddUnaryOperators(Registry& registry) {
  constexpr PrecisionSet kWithDoubles = kFloat | kIndices | PrecisionSet{Precision::kFloat64};
  AddActivations(registry);
  registry.Add({ops::Unary("SIGN"), kWithDoubles, PrepareSign});
  registry.Add({ops::Bucketize(), kWithDoubles, PrepareBucketize});
  registry.Add(Numeric("ABS", []<typename T>(T x) { return x < 0 ? Negated(x) : x; }));
  registry.Add(Numeric("NEG", [](auto x) { return Negated(x); }));
  registry.Add(Numeric("SQUARE", [](auto x) { return Times(x, x); }));
  registry.Add(RealFunction("CEIL", kFloat, [](float x) { return std::ceil(x); }));
  registry.Add(RealFunction("COS", kFloat, [](float x) { return std::cos(x); }));
  registry.Add(RealFunction("ERF", kFloat, [](float x) { return std::erf(x); }));
  registry.Add(RealFunction("EXP", kFloat, [](float x) { return std::exp(x); }));
  registry.Add(RealFunction("FLOOR", kFloat, [](float x) { return std::floor(x); }));
  registry.Add(RealFunction("LOG", kFloat, [](float x) { return std::log(x); }));
  registry.Add(RealFunction("ROUND", kFloat, [](float x) { return std::nearbyint(x); }));
  registry.Add(RealFunction("RSQRT", kFloat, [](float x) { return 1 / std::sqrt(x); }));
  registry.Add(RealFunction("SIN", kFloat, [](float x) { return std::sin(x); }));
  registry.Add(RealFunction("SQRT", kFloat, [](float x) { return std::sqrt(x); }));
}

}  // namespace allot::kernels
