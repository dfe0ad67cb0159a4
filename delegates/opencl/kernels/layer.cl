// What the layers with weights share. The host defines:
//
//   INPUT, WEIGHT    how the operands are stored
//   NUMBER           what sums are kept in: float, or int for codes
//   QUANTIZED        whether the input is made of codes
//   SCALED           whether the input is made of floats and the weights of codes
//   CENTERS_WEIGHTS  whether the weights have a zero point
//   CENTERS_INPUT    whether the kernel must subtract the input's, because the biases could not make up for it
//
// Weights are packed in blocks of LANES output channels, with a vector for each term of their sums.

typedef VECTOR(NUMBER) Numbers;

// What a block has for each of its channels. packing.cc writes it.
typedef struct {
  Numbers bias;
  Numbers zero_point;  // Of the weights.
  Floats scale;
  Ints mantissa;
  Ints exponent;
} Block;

static Numbers load_weights(global const WEIGHT* weights, global const Block* block) {
  const Numbers values = CONVERT(NUMBER, LOAD_ALIGNED(WEIGHT, weights));
  return CENTERS_WEIGHTS ? values - block->zero_point : values;
}

#define CENTERED(inputs, zero_point) (CENTERS_INPUT ? (inputs) - (NUMBER)(zero_point) : (inputs))

static Numbers first_sums(global const Block* block) { return SCALED ? (Numbers)0 : block->bias; }

static Numbers results_of(Numbers sums, global const Block* block, int zero_point) {
#if QUANTIZED
  return apply_multiplier(sums, block->mantissa, block->exponent) + zero_point;
#elif SCALED
  return sums * block->scale + block->bias;
#else
  return sums;
#endif
}

// Takes a tile's first sums, and moves the others up. So one copy of the epilogue serves all rows, which is quicker
// to compile, and yet no index is computed, which would force the sums out of their registers.
static Numbers take_first(Numbers* sums) {
  const Numbers first = sums[0];
  UNROLLED for (int p = 1; p < TILE_ROWS; ++p) sums[p - 1] = sums[p];
  return first;
}
