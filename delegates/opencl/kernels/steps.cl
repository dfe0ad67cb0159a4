// How product.cl sums along the input's channels. The host defines:
//
//   STEP    how many channels it takes at once: 1 or 4
//   DOT     whether a step is one dot product of four int8 for each lane, whose weights then lie side by side
//   HALVES  whether a step's four products are made and added in fp16, before they join the float32 sums

#if DOT

typedef char4 Inputs;
typedef struct {
  char4 lanes[LANES] __attribute__((aligned(16)));
} Weights;

#ifdef cl_arm_integer_dot_product_int8
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#define DOT_PRODUCT arm_dot
#elif defined(__opencl_c_integer_dot_product_input_4x8bit)
#define DOT_PRODUCT dot
#else  // The device lists an extension that its compiler does not have.
#define DOT_PRODUCT(a, b) (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w)
#endif

static Inputs inputs_at(global const char* from, int zero_point) { return *(global const char4*)from; }

static Weights weights_at(global const char* from, global const Block* block) { return *(global const Weights*)from; }

static Numbers multiply_add(Numbers sums, Inputs inputs, const Weights* weights) {
  int products[LANES];
  UNROLLED for (int lane = 0; lane < LANES; ++lane) products[lane] = DOT_PRODUCT(inputs, weights->lanes[lane]);
  return sums + VECTOR(vload)(0, products);
}

#elif HALVES

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef half4 Inputs;
typedef struct {
  VECTOR(half) terms[4];
} Weights;

static Inputs inputs_at(global const half* from, int zero_point) { return convert_half4(READ_FOUR(half, from)); }

static Weights weights_at(global const half* from, global const Block* block) {
  Weights weights;
  UNROLLED for (int i = 0; i < 4; ++i) weights.terms[i] = CONVERT(half, LOAD_ALIGNED(half, from + i * LANES));
  return weights;
}

static Numbers multiply_add(Numbers sums, Inputs inputs, const Weights* weights) {
  return sums + CONVERT(float, inputs.x * weights->terms[0] + inputs.y * weights->terms[1] +
                                   inputs.z * weights->terms[2] + inputs.w * weights->terms[3]);
}

#else

typedef struct {
  Numbers terms[STEP];
} Weights;

static Weights weights_at(global const WEIGHT* from, global const Block* block) {
  Weights weights;
  UNROLLED for (int i = 0; i < STEP; ++i) weights.terms[i] = load_weights(from + i * LANES, block);
  return weights;
}

#if STEP == 4
typedef JOIN(NUMBER, 4) Inputs;
static Inputs inputs_at(global const INPUT* from, int zero_point) {
  return CENTERED(READ_FOUR(INPUT, from), zero_point);
}
static Numbers multiply_add(Numbers sums, Inputs inputs, const Weights* weights) {
  sums += inputs.x * weights->terms[0];
  sums += inputs.y * weights->terms[1];
  sums += inputs.z * weights->terms[2];
  return sums + inputs.w * weights->terms[3];
}
#else
typedef NUMBER Inputs;
static Inputs inputs_at(global const INPUT* from, int zero_point) { return CENTERED(READ(INPUT, from), zero_point); }
static Numbers multiply_add(Numbers sums, Inputs input, const Weights* weights) {
  return sums + input * weights->terms[0];
}
#endif

#endif
