// Operators that work element by element. A work item computes one vector.

// Defines a kernel whose result is `formula`, of the vector x and the operator's attribute alpha.
#define UNARY(name, formula)                                                                              \
  kernel void name(global uchar* arena, int items, Offset input, Offset output, int count, float alpha) { \
    const int item = get_global_id(0);                                                                    \
    if (item >= items) return;                                                                            \
    const int first = item * LANES;                                                                       \
    const Floats x = load(TENSOR(float, input) + first);                                                  \
    store(formula, TENSOR(float, output) + first, count - first);                                         \
  }

// Along a row, an operand either advances or is broadcast.
Numbers load_operand(global const Element* from, int stride) { return stride == 0 ? (Numbers)*from : load(from); }

// Defines a kernel whose result is `formula`, of the vectors a and b and the recipe.
#define BINARY(name, formula)                                                                             \
  kernel void name(global uchar* arena, int items, Offset first, Offset second, Offset output, Walk walk, \
                   Recipe recipe) {                                                                       \
    const int item = get_global_id(0);                                                                    \
    if (item >= items) return;                                                                            \
    const Run run = run_of(&walk, item);                                                                  \
    const Numbers a = load_operand(TENSOR(Element, first) + run.start.s0, run.strides.s0);                \
    const Numbers b = load_operand(TENSOR(Element, second) + run.start.s1, run.strides.s1);               \
    store(limit(formula, recipe.bounds), TENSOR(Element, output) + run.start.s2, run.count);              \
  }

BINARY(maximum, a > b ? a : b)
BINARY(minimum, a < b ? a : b)

#if IS_FLOAT

Floats between(Floats x, float low, float high) { return smaller(larger(x, low), high); }
Floats squared(Floats x) { return x * x; }

// In PoCL 3.1, one huge lane makes the vector sin and cos wrong for the small lanes beside it, by a factor of 2 or
// more. So they go lane by lane.
Floats sine_or_cosine(Floats x, bool is_sine) {
  float lanes[LANES];
  vstore16(x, 0, lanes);
  for (int i = 0; i < LANES; ++i) lanes[i] = is_sine ? sin(lanes[i]) : cos(lanes[i]);
  return vload16(0, lanes);
}

// clang-format off
BINARY(add, a + b)
BINARY(subtract, a - b)
BINARY(multiply, a * b)
BINARY(divide, a / b)
BINARY(power, pow(a, b))
BINARY(prelu, a < 0.0f ? a * b : a)
BINARY(squared_difference, squared(a - b))

UNARY(elu, x < 0.0f ? expm1(x) : x)
UNARY(gelu, 0.5f * x * erfc(-M_SQRT1_2_F * x))
UNARY(gelu_approximate, 0.5f * x * (1.0f + tanh(M_2_SQRTPI_F * M_SQRT1_2_F * (x + 0.044715f * x * x * x))))
UNARY(hard_swish, x * between(x + 3.0f, 0.0f, 6.0f) / 6.0f)
UNARY(hyperbolic_tangent, tanh(x))
UNARY(leaky_relu, x < 0.0f ? alpha * x : x)
UNARY(logistic, 1.0f / (1.0f + exp(-x)))
UNARY(relu, larger(x, 0.0f))
UNARY(relu6, between(x, 0.0f, 6.0f))
UNARY(relu_0_to_1, between(x, 0.0f, 1.0f))
UNARY(relu_n1_to_1, between(x, -1.0f, 1.0f))

UNARY(cosine, sine_or_cosine(x, false))
UNARY(exponential, exp(x))
UNARY(inverse_square_root, rsqrt(x))
UNARY(logarithm, log(x))
UNARY(magnitude, fabs(x))
UNARY(negate, -x)
UNARY(round_down, floor(x))
UNARY(round_to_even, rint(x))
UNARY(round_up, ceil(x))
UNARY(sine, sine_or_cosine(x, true))
UNARY(square, squared(x))
UNARY(square_root, sqrt(x))
// clang-format on

#elif IS_QUANTIZED

Ints to_codes(Ints values, Rescaling rescaling) {
  return apply_multiplier(values, rescaling.mantissa, rescaling.exponent) + rescaling.zero_point;
}

// An operand of a sum, in the scale that it shares with the other.
Ints to_term(Ints codes, Rescaling rescaling, int headroom_bits) {
  return apply_multiplier((codes - rescaling.zero_point) << headroom_bits, rescaling.mantissa, rescaling.exponent);
}

// kernels::QuantizedSum.
Ints sum(Ints a, Ints b, int b_sign, Recipe recipe) {
  return to_codes(to_term(a, recipe.a, recipe.headroom_bits) + b_sign * to_term(b, recipe.b, recipe.headroom_bits),
                  recipe.result);
}

// kernels::QuantizedProduct.
Ints product(Ints a, Ints b, Recipe recipe) {
  return to_codes((a - recipe.a.zero_point) * (b - recipe.b.zero_point), recipe.result);
}

// The first operand in the result's codes.
Ints requantized(Ints a, Recipe recipe) { return to_term(a, recipe.a, 0) + recipe.result.zero_point; }

BINARY(add, sum(a, b, 1, recipe))
BINARY(subtract, sum(a, b, -1, recipe))
BINARY(multiply, product(a, b, recipe))
BINARY(prelu, a < recipe.a.zero_point ? product(a, b, recipe) : requantized(a, recipe))

kernel void quantize(global uchar* arena, int items, Offset input, Offset output, int count, Affine affine,
                     Bounds bounds) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int first = item * LANES;
  const Floats reals = VECTOR(vload)(0, TENSOR(float, input) + first);
  store(CONVERT(int, NEAREST_CODE(reals, affine, bounds)), TENSOR(Element, output) + first, count - first);
}

DEFINE_STORE(store_floats, Floats, float)

kernel void dequantize(global uchar* arena, int items, Offset input, Offset output, int count, Affine affine) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int first = item * LANES;
  const Ints steps = load(TENSOR(Element, input) + first) - affine.zero_point;
  store_floats(affine.scale * CONVERT(float, steps), TENSOR(float, output) + first, count - first);
}

#else

// int32 arithmetic wraps around, which only unsigned types promise.
#define WRAPPING(a, operation, b) VECTOR(as_int)(VECTOR(as_uint)(a) operation VECTOR(as_uint)(b))

BINARY(add, WRAPPING(a, +, b))
BINARY(subtract, WRAPPING(a, -, b))
BINARY(multiply, WRAPPING(a, *, b))

#endif
