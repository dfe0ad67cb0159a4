// What an epilogue is made of. The host writes a line for each operator, which applies one of these to named vectors
// and parameters. Those for integers take the number type first.

// Reading operands.

#define BROADCAST(type, number, from) ((VECTOR(number))READ(type, from))

#define DEFINE_LOOK_UP(type)                                             \
  static Ints look_up_##type(global const type* table, Ints indices) {   \
    int lanes[LANES];                                                    \
    VECTOR(vstore)(indices, 0, lanes);                                   \
    UNROLLED for (int i = 0; i < LANES; ++i) lanes[i] = table[lanes[i]]; \
    return VECTOR(vload)(0, lanes);                                      \
  }
DEFINE_LOOK_UP(char)
DEFINE_LOOK_UP(uchar)
DEFINE_LOOK_UP(short)
// The table starts at the lowest code.
#define LOOK_UP(type, table, codes, lowest) look_up_##type(table, codes - (lowest))

// Clamping and converting.

static Floats between(Floats x, float low, float high) {
  const Floats raised = LARGER(x, low);
  return SMALLER(raised, high);
}
#define LIMIT(x, bounds) between(x, bounds.min, bounds.max)
// Oclgrind 21.10 gets the integer min and max of a vector and a scalar wrong, so they get two vectors throughout.
#define LIMIT_INTEGERS(type, x, bounds) \
  min(max(x, (VECTOR(type))convert_##type##_sat(bounds.min)), (VECTOR(type))convert_##type##_sat(bounds.max))

// Halves round away from zero, and NaN becomes the lowest code.
#define QUANTIZE(x, affine, bounds) \
  CONVERT(int, fmin(fmax(round(x / affine.scale) + (float)affine.zero_point, bounds.min), bounds.max))
#define DEQUANTIZE(codes, affine) (affine.scale * CONVERT(float, codes - affine.zero_point))
#define FAKE_QUANT(x, range, step) (round((LIMIT(x, range) - range.min) * (1.0f / step)) * step + range.min)

#define CAST(type, number, x) CONVERT(number, CONVERT(type, x))
#define CAST_SATURATING(type, number, x) CONVERT(number, JOIN(VECTOR(convert_##type), _sat)(x))

// Floats.

// In PoCL 3.1, one huge lane makes the vector sin and cos wrong for the small lanes beside it, by a factor of 2 or
// more. So they go lane by lane.
static Floats sine_or_cosine(Floats x, bool is_sine) {
  float lanes[LANES];
  VECTOR(vstore)(x, 0, lanes);
  for (int i = 0; i < LANES; ++i) lanes[i] = is_sine ? sin(lanes[i]) : cos(lanes[i]);
  return VECTOR(vload)(0, lanes);
}

// The remainder with the divisor's sign.
static Floats floor_mod(Floats a, Floats b) {
  const Floats rest = fmod(a, b);
  return rest != 0.0f && (rest < 0.0f) != (b < 0.0f) ? rest + b : rest;
}

// A device's division may round to either side of a whole number, which the exact remainders then show.
static Floats floor_div(Floats a, Floats b) {
  const Floats quotient = floor(a / b);
  const Floats rest = fma(-quotient, b, a) * sign(b);
  const Floats next_rest = fma(-(quotient + 1.0f), b, a) * sign(b);
  return isfinite(rest) ? (rest < 0.0f ? quotient - 1.0f : next_rest >= 0.0f ? quotient + 1.0f : quotient) : quotient;
}

// clang-format off
#define ABS(x) fabs(x)
#define CEIL(x) ceil(x)
#define COS(x) sine_or_cosine(x, false)
#define ELU(x) (x < 0.0f ? expm1(x) : x)
#define EXP(x) exp(x)
#define FLOOR(x) floor(x)
#define GELU(x) (0.5f * x * erfc(-M_SQRT1_2_F * x))
#define GELU_APPROXIMATE(x) (0.5f * x * (1.0f + tanh(M_2_SQRTPI_F * M_SQRT1_2_F * (x + 0.044715f * x * x * x))))
#define HARD_SWISH(x) (x * between(x + 3.0f, 0.0f, 6.0f) / 6.0f)
#define LOG(x) log(x)
#define LOGISTIC(x) (1.0f / (1.0f + exp(-x)))
#define NEG(x) (-x)
#define ROUND(x) rint(x)
#define RSQRT(x) rsqrt(x)
#define SIGN(x) CONVERT(float, (x < 0.0f) - (x > 0.0f))
#define SIN(x) sine_or_cosine(x, true)
#define SQRT(x) sqrt(x)
#define SQUARE(x) (x * x)
#define TANH(x) tanh(x)

#define ADD(a, b) (a + b)
#define ATAN2(a, b) atan2(a, b)
#define DIV(a, b) (a / b)
#define FLOOR_DIV(a, b) floor_div(a, b)
#define FLOOR_MOD(a, b) floor_mod(a, b)
#define MUL(a, b) (a * b)
#define POW(a, b) pow(a, b)
#define PRELU(a, b) (a < 0.0f ? a * b : a)
#define SQUARED_DIFFERENCE(a, b) ((a - b) * (a - b))
#define SUB(a, b) (a - b)

// Plain integers. They wrap around, which only unsigned types promise.

#define WRAPPING(type, a, operation, b) VECTOR(as_##type)(VECTOR(as_u##type)(a) operation VECTOR(as_u##type)(b))
#define ADD_INTEGERS(type, a, b) WRAPPING(type, a, +, b)
#define SUB_INTEGERS(type, a, b) WRAPPING(type, a, -, b)
#define MUL_INTEGERS(type, a, b) WRAPPING(type, a, *, b)
#define NEG_INTEGERS(type, x) VECTOR(as_##type)(-VECTOR(as_u##type)(x))
#define ABS_INTEGERS(type, x) (x < (type)0 ? NEG_INTEGERS(type, x) : x)
#define SQUARE_INTEGERS(type, x) MUL_INTEGERS(type, x, x)
#define SQUARED_DIFFERENCE_INTEGERS(type, a, b) SQUARE_INTEGERS(type, SUB_INTEGERS(type, a, b))

// Divisors are positive, except in the lanes past the end of a row.
#define DIV_INTEGERS(type, a, b) (a / max(b, (VECTOR(type))1))
#define REMAINDER(type, a, b) (a % max(b, (VECTOR(type))1))
#define FLOOR_DIV_INTEGERS(type, a, b) (DIV_INTEGERS(type, a, b) + (REMAINDER(type, a, b) < (type)0))
#define FLOOR_MOD_INTEGERS(type, a, b) (REMAINDER(type, a, b) + (b & (REMAINDER(type, a, b) < (type)0)))

// Any type. A vector comparison gives -1 where it holds, and a bool is 1.

#define MAXIMUM(a, b) (a > b ? a : b)
#define MINIMUM(a, b) (a < b ? a : b)

#define TRUTH(comparison) (-CONVERT(int, comparison))
#define EQUAL(a, b) TRUTH(a == b)
#define GREATER(a, b) TRUTH(a > b)
#define GREATER_EQUAL(a, b) TRUTH(a >= b)
#define LESS(a, b) TRUTH(a < b)
#define LESS_EQUAL(a, b) TRUTH(a <= b)
#define NOT_EQUAL(a, b) TRUTH(a != b)
#define LOGICAL_AND(a, b) TRUTH(a && b)
#define LOGICAL_OR(a, b) TRUTH(a || b)
#define LOGICAL_NOT(x) TRUTH(!x)
#define NONZERO(number, x) TRUTH(x != (number)0)
// `mask` is the integer type that is as wide as the values.
#define SELECT(mask, condition, a, b) (CONVERT(mask, condition != 0) ? a : b)
// clang-format on

// Codes.

static Ints to_codes(Ints values, Rescaling rescaling) {
  return apply_multiplier(values, rescaling.mantissa, rescaling.exponent) + rescaling.zero_point;
}

// An operand of a sum, in the scale that it shares with the other.
static Ints to_term(Ints codes, Rescaling rescaling, int headroom_bits) {
  return apply_multiplier((codes - rescaling.zero_point) << headroom_bits, rescaling.mantissa, rescaling.exponent);
}

// kernels::QuantizedSum.
static Ints sum_of_codes(Ints a, Ints b, int b_sign, Recipe recipe) {
  return to_codes(to_term(a, recipe.a, recipe.headroom_bits) + b_sign * to_term(b, recipe.b, recipe.headroom_bits),
                  recipe.result);
}

// kernels::QuantizedProduct.
static Ints product_of_codes(Ints a, Ints b, Recipe recipe) {
  return to_codes(MUL_INTEGERS(int, a - recipe.a.zero_point, b - recipe.b.zero_point), recipe.result);
}

#define ADD_CODES(a, b, recipe) sum_of_codes(a, b, 1, recipe)
#define SUB_CODES(a, b, recipe) sum_of_codes(a, b, -1, recipe)
#define MUL_CODES(a, b, recipe) product_of_codes(a, b, recipe)
#define PRELU_CODES(x, slope, recipe) \
  (x < recipe.a.zero_point ? product_of_codes(x, slope, recipe) : to_term(x, recipe.a, 0) + recipe.result.zero_point)

// kernels::Multiplier::ApplyRoundingOnce of a sum of codes, from which `offset` takes their zero points.
static Ints rescale_sum(Ints sums, int offset, Rescaling rescaling) {
  const long shift = max(31 - rescaling.exponent, 1);
  const Longs steps = (CONVERT(long, sums - offset) * (long)rescaling.mantissa + (1L << (shift - 1))) >> shift;
  return CONVERT(int, clamp(steps, (Longs)(-(1L << 30)), (Longs)(1L << 30))) + rescaling.zero_point;
}
