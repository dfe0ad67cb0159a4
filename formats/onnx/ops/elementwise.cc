#include "core/ops/elementwise.h"

#include <limits>

#include "formats/onnx/lowering.h"
#include "formats/onnx/tensors.h"

namespace allot::onnx {
namespace {

using enum DataType;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

Value Exp(const Value& x) { return Unary("EXP", x); }
Value Log(const Value& x) { return Unary("LOG", x); }
Value Sqrt(const Value& x) { return Unary("SQRT", x); }
Value Abs(const Value& x) { return Unary("ABS", x); }
Value Cosine(const Value& sine) { return Sqrt(sine * sine * -1 + 1); }

// A magnitude above 1 is taken out of the root, or its square would overflow.
Value Asinh(const Value& x) {
  const Value small = Min(Abs(x), x.Like(1));
  const Value large = Max(Abs(x), x.Like(1));
  return Unary("SIGN", x) * (Log(large) + Log(small + Sqrt(small * small + x.Like(1) / (large * large))));
}

// log(1 + u) is 2 atanh(u / (2 + u)), whose series keeps the small u that the sum would round away.
Value Softplus(const Value& x) {
  const Value u = Exp(Abs(x) * -1);
  const Value z = u / (u + 2);
  const Value square = z * z;
  Value series = square * (2.0 / 11);
  for (const double power : {9, 7, 5, 3}) series = (series + 2 / power) * square;
  return Unary("RELU", x) + (series + 2) * z;
}

Value Angle(const Value& y, const Value& x) { return Binary("ATAN2", y, Broadcast(x, y.shape())); }

Value Elu(const Value& x, double alpha) {
  return alpha == 1 ? Unary("ELU", x) : Unary("RELU", x) + Unary("ELU", Min(x, x.Like(0))) * alpha;
}

// Through RELU6, which delegates fuse into the layer before.
Results HardSigmoid(const Call& call) {
  const float slope = 6 * call.Real("alpha", 0.2F);
  return Unary("RELU6", call.in() * slope + 6 * call.Real("beta", 0.5F)) * (1.0 / 6);
}

Results Clip(const Call& call) {
  const auto bound = [&](std::string_view name, size_t position) {
    return call.Find(name) ? call.in().Like(call.Real(name, 0)) : call.optional(position);
  };
  const Value low = bound("min", 1);
  const Value high = bound("max", 2);
  Value x = call.in();
  if (x.type() == kFloat32 && low && low.Scalar() == 0 && (!high || high.Scalar() == 6))
    return Unary(high ? "RELU6" : "RELU", x);
  if (low) x = Max(low.Reshaped({}), x);
  return high ? Min(high.Reshaped({}), x) : x;
}

Results Power(const Call& call) {
  const Value x = call.in();
  const float exponent = call.in(1).rank() <= x.rank() ? call.in(1).Scalar().value_or(0) : 0;  // 0 has no short cut.
  if (exponent == 2) return x * x;
  if (exponent == 3) return x * x * x;
  if (exponent == 0.5F && x.type() == kFloat32) return Sqrt(x);
  const DataType working = call.in(1).type() == kFloat32 && x.type() != kFloat64 ? kFloat32 : x.type();
  return Binary("POW", x.Cast(working), call.in(1).Cast(working)).Cast(x.type());
}

Results Remainder(const Call& call) {
  const Value a = call.in(0);
  const Value b = call.in(1);
  if (call.Int("fmod", 0) == 0) return Binary("FLOOR_MOD", a, b);
  return Binary("FLOOR_MOD", Abs(a), Abs(b)) * Unary("SIGN", a);
}

Results IsInfinite(const Call& call) {
  const Value x = call.in();
  const auto reaches = [&](std::string_view side, double limit) {
    return Compare("EQUAL", x, x.Like(call.Int(side, 1) != 0 ? limit : std::numeric_limits<double>::quiet_NaN()));
  };
  return Binary("LOGICAL_OR", reaches("detect_positive", kInfinity), reaches("detect_negative", -kInfinity));
}

Results Shrink(const Call& call) {
  const Value x = call.in();
  return Select(Compare("GREATER", Abs(x), x.Like(call.Real("lambd", 0.5F))),
                x - Unary("SIGN", x) * call.Real("bias", 0), x.Like(0));
}

Results CastTo(const Call& call) {
  const DataType to = TypeOf(call.Int("to", 0));
  if (to == kString || call.in().type() == kString) Refuse("strings cannot be cast");
  return call.in().Cast(to).Cast(Working(to));
}

Results Dropout(const Call& call) {
  const float ratio = call.optional(1) ? call.in(1).Scalar().value_or(1) : 0.5F;
  if (call.optional(2) && call.in(2).Scalar() != 0 && ratio != 0)
    Refuse("it is in training mode; export the model for inference");
  return {call.in(), call.wants(1) ? Broadcast(call.in().Like(1).Cast(kBool), call.in().shape()) : Value()};
}

Value Fold(const Call& call, std::string_view type) {
  Value result = call.in();
  for (size_t i = 1; i < call.inputs.size(); ++i) result = Binary(type, result, call.in(i));
  return result;
}

// The second half of each pair is Allot's operator.
using Twins = std::initializer_list<std::pair<const char*, const char*>>;

void AddTwins(Lowerings& table) {
  for (const auto& [name, type] : Twins{{"Abs", "ABS"},
                                        {"Ceil", "CEIL"},
                                        {"Cos", "COS"},
                                        {"Erf", "ERF"},
                                        {"Exp", "EXP"},
                                        {"Floor", "FLOOR"},
                                        {"HardSwish", "HARD_SWISH"},
                                        {"Log", "LOG"},
                                        {"Neg", "NEG"},
                                        {"Round", "ROUND"},
                                        {"Sigmoid", "LOGISTIC"},
                                        {"Sign", "SIGN"},
                                        {"Sin", "SIN"},
                                        {"Sqrt", "SQRT"},
                                        {"Tanh", "TANH"}}) {
    table[name] = {[own = type](const Call& call) { return Unary(own, call.in()); }};
  }
  for (const auto& [name, type] : Twins{{"Add", "ADD"},
                                        {"And", "LOGICAL_AND"},
                                        {"BitwiseXor", "BITWISE_XOR"},
                                        {"Div", "DIV"},
                                        {"Max", "MAXIMUM"},
                                        {"Min", "MINIMUM"},
                                        {"Mul", "MUL"},
                                        {"Or", "LOGICAL_OR"},
                                        {"Sub", "SUB"},
                                        {"Sum", "ADD"}}) {
    table[name] = {[own = type](const Call& call) { return Fold(call, own); }};
  }
  for (const auto& [name, type] : Twins{{"Equal", "EQUAL"},
                                        {"Greater", "GREATER"},
                                        {"GreaterOrEqual", "GREATER_EQUAL"},
                                        {"Less", "LESS"},
                                        {"LessOrEqual", "LESS_EQUAL"},
                                        {"Xor", "NOT_EQUAL"}}) {
    table[name] = {[own = type](const Call& call) { return Compare(own, call.in(0), call.in(1)); }, {}, Always<kBool>};
  }
}

void AddFunctions(Lowerings& table) {
  const auto add = [&](const char* name, Value (*function)(const Value&)) {
    table[name] = {[function](const Call& call) { return function(call.in()); }};
  };
  add("Acos", [](const Value& x) { return Angle(Cosine(x), x); });
  add("Acosh", [](const Value& x) { return Log(x + Sqrt(x + 1) * Sqrt(x + -1)); });
  add("Asin", [](const Value& x) { return Angle(x, Cosine(x)); });
  add("Asinh", Asinh);
  add("Atan", [](const Value& x) { return Angle(x, x.Like(1)); });
  add("Atanh", [](const Value& x) { return Log((x + 1) / (x * -1 + 1)) * 0.5; });
  add("Cosh", [](const Value& x) { return (Exp(x) + Exp(x * -1)) * 0.5; });
  add("Mish", [](const Value& x) { return x * Unary("TANH", Softplus(x)); });
  add("Not", [](const Value& x) { return Apply("LOGICAL_NOT", {x}); });
  add("Reciprocal", [](const Value& x) { return x.Like(1) / x; });
  add("Relu", [](const Value& x) { return x.type() == kFloat32 ? Unary("RELU", x) : Max(x, x.Like(0)); });
  add("Sinh", [](const Value& x) { return Unary("TANH", x) * (Exp(x) + Exp(x * -1)) * 0.5; });
  add("Softplus", Softplus);
  add("Softsign", [](const Value& x) { return x / (Abs(x) + 1); });
  add("Tan", [](const Value& x) { return Unary("SIN", x) / Unary("COS", x); });
}

void AddActivations(Lowerings& table) {
  table["Celu"] = {
      [](const Call& call) { return Unary("ELU", call.in() * (1.0 / call.Real("alpha", 1))) * call.Real("alpha", 1); }};
  table["Clip"] = {Clip};
  table["Elu"] = {[](const Call& call) { return Elu(call.in(), call.Real("alpha", 1)); }};
  table["Gelu"] = table["com.microsoft.Gelu"] = {[](const Call& call) {
    return Apply("GELU", {call.in()}, ops::GeluAttrs{call.Choice("approximate", {"none", "tanh"}) == 1});
  }};
  table["HardSigmoid"] = {HardSigmoid};
  table["LeakyRelu"] = {[](const Call& call) {
    return Apply("LEAKY_RELU", {call.in()}, ops::LeakyReluAttrs{call.Real("alpha", 0.01F)});
  }};
  table["PRelu"] = {[](const Call& call) { return Binary("PRELU", call.in(0), call.in(1)); }};
  table["Selu"] = {
      [](const Call& call) { return Elu(call.in(), call.Real("alpha", 1.6732632F)) * call.Real("gamma", 1.050701F); }};
  table["Shrink"] = {Shrink};
  table["Swish"] = {[](const Call& call) { return call.in() * Unary("LOGISTIC", call.in() * call.Real("alpha", 1)); }};
  table["ThresholdedRelu"] = {[](const Call& call) {
    return Select(Compare("GREATER", call.in(), call.in().Like(call.Real("alpha", 1))), call.in(), call.in().Like(0));
  }};
}

}  // namespace

void AddElementwise(Lowerings& table) {
  AddTwins(table);
  AddFunctions(table);
  AddActivations(table);
  table["Cast"] = {CastTo, {}, [](const Call& call, size_t) { return Working(TypeOf(call.Int("to", 0))); }};
  table["CastLike"] = {[](const Call& call) { return call.in().Cast(call.in(1).type()); }, {}, LikeInput<1>};
  table["Dropout"] = {
      Dropout, {1, 2}, [](const Call& call, size_t output) { return output == 0 ? call.in().type() : kBool; }};
  table["IsInf"] = {IsInfinite, {}, Always<kBool>};
  table["IsNaN"] = {[](const Call& call) { return Compare("NOT_EQUAL", call.in(), call.in()); }, {}, Always<kBool>};
  table["Mean"] = {
      [](const Call& call) { return Fold(call, "ADD") * (1.0 / static_cast<double>(call.inputs.size())); }};
  table["Mod"] = {Remainder};
  table["Pow"] = {Power};
  table["Where"] = {[](const Call& call) { return Select(call.in(0), call.in(1), call.in(2)); }, {}, LikeInput<1>};
}

}  // namespace allot::onnx
