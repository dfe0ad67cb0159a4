#include <cmath>
#include <complex>
#include <limits>

#include "core/ops/elementwise.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/elementwise.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/wrapping.h"

namespace allot::kernels {
namespace {

constexpr PrecisionSet kNumbers = kFloat | kIndices;

template <typename T>
Range<T> ActivationRange(const NodeView& node) {
  const Range<float> range = ops::ClampRange(ops::FusedActivation(node));
  if constexpr (std::is_integral_v<T>) {
    return {std::isinf(range.min) || std::is_unsigned_v<T> ? std::numeric_limits<T>::min() : static_cast<T>(range.min),
            std::isinf(range.max) ? std::numeric_limits<T>::max() : static_cast<T>(range.max)};
  } else {
    return range;
  }
}

// `function` of floats or plain integers, and then the node's fused activation. Types are those besides kNumbers.
template <typename... Types, typename Function>
Result<Kernel> PrepareNumeric(const NodeView& node, Function function) {
  return ForType<float, int32_t, int64_t, Types...>(node.input().type, [&]<typename T>(T) {
    return Broadcasting<T>(
        node, [function, range = ActivationRange<T>(node)](T a, T b) { return range.Clamp(function(a, b)); });
  });
}

// Without a quantization, int8 and int16 are plain integers too, and wrap around.
bool HoldsCodes(const NodeView& node) {
  return node.output().type == DataType::kUInt8 ||
         (IsCodeType(node.output().type) && !node.output().quantization.empty());
}

template <typename Recipe>
Result<Kernel> PrepareQuantized(const NodeView& node, const Recipe& recipe) {
  return ForCodeType(node.input().type, [&]<typename T>(T) { return Broadcasting<T>(node, recipe); });
}

Result<Kernel> PrepareAdd(const NodeView& node) {
  if (HoldsCodes(node)) return PrepareQuantized(node, QuantizedSum(node, false));
  return PrepareNumeric<int8_t, int16_t>(node, [](auto a, auto b) { return Plus(a, b); });
}

Result<Kernel> PrepareSub(const NodeView& node) {
  if (HoldsCodes(node)) return PrepareQuantized(node, QuantizedSum(node, true));
  return PrepareNumeric<int8_t, int16_t>(node, [](auto a, auto b) { return Minus(a, b); });
}

Result<Kernel> PrepareMul(const NodeView& node) {
  if (HoldsCodes(node)) return PrepareQuantized(node, QuantizedProduct(node));
  if (node.input().type == DataType::kComplex64) return Broadcasting<std::complex<float>>(node, std::multiplies());
  return PrepareNumeric<int8_t, int16_t, uint32_t>(node, [](auto a, auto b) { return Times(a, b); });
}

Result<Kernel> PreparePrelu(const NodeView& node) {
  if (node.input().type == DataType::kFloat32) {
    return Broadcasting<float>(node, [](float x, float slope) { return x >= 0 ? x : x * slope; });
  }
  return PrepareQuantized(
      node, [positive = Requantizer(node.input(), node.output()), negative = QuantizedProduct(node)](
                int32_t x, int32_t slope) { return x >= positive.from_zero_point ? positive(x) : negative(x, slope); });
}

// The lowest integer over -1 overflows, so -1 never reaches the processor's division.
template <typename T>
T Quotient(T a, T b) {
  return std::is_integral_v<T> && b == -1 ? Negated(a) : static_cast<T>(a / b);
}

// The remainder with the divisor's sign.
template <typename T>
T FloorMod(T a, T b) {
  T remainder;
  if constexpr (std::is_integral_v<T>) {
    remainder = static_cast<T>(b == -1 ? 0 : a % b);
  } else {
    remainder = std::fmod(a, b);
  }
  return remainder != 0 && (remainder < 0) != (b < 0) ? Plus(remainder, b) : remainder;
}

template <typename T>
T FloorDiv(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return Minus<T>(Quotient(a, b), FloorMod(a, b) != 0 && (a < 0) != (b < 0));
  } else {
    return static_cast<T>(std::floor(double{a} / b));
  }
}

template <typename T>
T Power(T base, T exponent) {
  if constexpr (std::is_integral_v<T>) {
    T power = 1;
    for (; exponent > 0; exponent /= 2, base = Times(base, base)) {
      if (exponent % 2 != 0) power = Times(power, base);
    }
    return power;
  } else {
    return std::pow(base, exponent);
  }
}

// An operator that is undefined for some integers as its second operand, which are looked for before it runs.
template <typename... Types, typename Function>
Operator Partial(std::string name, Function function, bool (*undefined)(int64_t), const char* problem) {
  return {ops::Binary(std::move(name)), kNumbers | PrecisionSet{PrecisionOf(DataTypeOf<Types>())...},
          [=](const NodeView& node) -> Result<Kernel> {
            ALLOT_ASSIGN(Kernel kernel, PrepareNumeric<Types...>(node, function));
            if (node.input().type == DataType::kFloat32) return kernel;
            return MakeKernel([=, read = IndexReader(node.input(1)),
                               count = node.input(1).element_count()](const Buffers& buffers) -> Status {
              for (int64_t i = 0; i < count; ++i)
                ALLOT_REQUIRE(!undefined(read(buffers.inputs[1], i)), kInvalidInput, "{}", problem);
              return kernel.run(buffers);
            });
          }};
}

template <typename... Types, typename Function>
Operator Dividing(std::string name, Function function) {
  return Partial<Types...>(
      std::move(name), function, [](int64_t divisor) { return divisor == 0; }, "integer division by zero");
}

// As in LiteRT, codes are compared as they are: the converter gives all three tensors one quantization.
template <typename Function>
Operator Choosing(std::string name, Function function) {
  return {ops::Binary(std::move(name)), kNumbers | kQuantized, [function](const NodeView& node) {
            return ForOrderedType(node.input().type, [&]<typename T>(T) { return Broadcasting<T>(node, function); });
          }};
}

Result<Kernel> PrepareAtan2(const NodeView& node) {
  return ForType<float, double>(node.input().type, [&]<typename T>(T) {
    return Broadcasting<T>(node, [](T y, T x) { return std::atan2(y, x); });
  });
}

Result<Kernel> PrepareAddN(const NodeView& node) {
  return ForType<float, int32_t, int64_t>(node.input().type, [&]<typename T>(T) {
    return MakeKernel([count = node.output().element_count()](const Buffers& buffers) {
      T* sums = buffers.out<T>();
      std::copy_n(buffers.in<T>(), count, sums);
      for (size_t term = 1; term < buffers.inputs.size(); ++term) {
        std::transform(sums, sums + count, buffers.in<T>(term), sums, Plus<T>);
      }
    });
  });
}

}  // namespace

ALLOT_OPERATOR("ADD", {ops::Binary(name), kNumbers | kQuantized, PrepareAdd});
ALLOT_OPERATOR("SUB", {ops::Binary(name), kNumbers | kQuantized, PrepareSub});
ALLOT_OPERATOR("MUL", {ops::Binary(name),
                       kNumbers | kQuantized | PrecisionSet{Precision::kUInt32, Precision::kComplex64}, PrepareMul});
ALLOT_OPERATOR("ADD_N", {ops::AddN(), kNumbers, PrepareAddN});
ALLOT_OPERATOR("ATAN2", {ops::Binary(name), {Precision::kFloat32, Precision::kFloat64}, PrepareAtan2});
ALLOT_OPERATOR("PRELU", {ops::Binary(name), kFloat | kQuantized, PreparePrelu});
ALLOT_OPERATOR("DIV", Dividing(name, [](auto a, auto b) { return Quotient(a, b); }));
ALLOT_OPERATOR("FLOOR_DIV", Dividing<int8_t, int16_t>(name, [](auto a, auto b) { return FloorDiv(a, b); }));
ALLOT_OPERATOR("FLOOR_MOD", Dividing<int8_t, int16_t>(name, [](auto a, auto b) { return FloorMod(a, b); }));
ALLOT_OPERATOR("POW",
               Partial(
                   name, [](auto a, auto b) { return Power(a, b); }, [](int64_t exponent) { return exponent < 0; },
                   "an integer cannot be raised to a negative power"));
ALLOT_OPERATOR("MAXIMUM", Choosing(name, [](auto a, auto b) { return a > b ? a : b; }));
ALLOT_OPERATOR("MINIMUM", Choosing(name, [](auto a, auto b) { return a < b ? a : b; }));
ALLOT_OPERATOR("SQUARED_DIFFERENCE", {ops::Binary(name), kNumbers, [](const NodeView& node) {
                                        return PrepareNumeric(
                                            node, [](auto a, auto b) { return Times(Minus(a, b), Minus(a, b)); });
                                      }});

}  // namespace allot::kernels
