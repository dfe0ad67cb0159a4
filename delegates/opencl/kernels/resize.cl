// Bilinear resizing. A work item computes one vector of one pixel, and the host says where each row and column samples.
// It defines INPUT, and the NUMBER that can hold a blend of four such elements.

typedef VECTOR(NUMBER) Numbers;

#if QUANTIZED
// As in the portable kernel, a weight has 11 fractional bits, and halves round away from zero.
#define ONE ((NUMBER)(1 << 11))
#define WEIGHT(tap) ((NUMBER)convert_int_rte(tap.weight * ONE))
#define RESULT(blend) CONVERT(int, (blend + (blend > (NUMBER)0 ? (Numbers)ONE : -ONE) * (ONE / 2)) / (ONE * ONE))
#else
#define ONE 1.0f
#define WEIGHT(tap) tap.weight
#define RESULT(blend) blend
#endif

static Numbers blend(Numbers low, Numbers high, Tap tap) { return low * (ONE - WEIGHT(tap)) + high * WEIGHT(tap); }

static inline Numbers blend_in_row(global const INPUT* row, int channels, Tap x, int count) {
  return blend(CONVERT(NUMBER, LOAD(INPUT, row + x.low * channels, count)),
               CONVERT(NUMBER, LOAD(INPUT, row + x.high * channels, count)), x);
}

kernel void resize(int items, global const INPUT* input, Window window, global const Tap* ys, global const Tap* xs,
                   EPILOGUE_PARAMETERS) {
  int item = get_global_id(0);
  if (item >= items) return;
  const int column = peel_vector(&item, window.channels);
  const int count = window.channels - column;
  const int row = item;
  const Tap x = xs[peel(&item, window.x.output)];
  const Tap y = ys[peel(&item, window.y.output)];

  input += column;
  const Numbers result =
      blend(blend_in_row(input + input_pixel(&window, item, y.low, 0), window.channels, x, count),
            blend_in_row(input + input_pixel(&window, item, y.high, 0), window.channels, x, count), y);
  finish(RESULT(result), row, column, count, EPILOGUE_ARGUMENTS);
}
