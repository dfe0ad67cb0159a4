// What all kernels share. The host defines:
//
//   ELEMENT                  the tensors' type, such as float or char
//   IS_FLOAT, IS_QUANTIZED   whether that is float, or an 8-bit code
//   LANES, TILE_PIXELS       kLanes and kTilePixels of program.h
//
// Every kernel's first parameters are the arena, which holds the segment's tensors in plain row-major order, and the
// number of work items. The range is one-dimensional and rounded up to whole groups, so items beyond that return.

typedef struct Affine Affine;
typedef struct Axis Axis;
typedef struct Bounds Bounds;
typedef struct Loop Loop;
typedef struct Recipe Recipe;
typedef struct Rescaling Rescaling;
typedef struct Tap Tap;
typedef struct Walk Walk;
typedef struct Window Window;

// Where a tensor starts in the arena, in bytes.
typedef ulong Offset;
#define TENSOR(type, offset) ((global type*)(arena + (offset)))

#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b
// The vector form of a type or a built-in function: VECTOR(float) is float16, and VECTOR(vload) is vload16.
#define VECTOR(name) JOIN(name, LANES)
#define CONVERT(type, vector) VECTOR(JOIN(convert_, type))(vector)

// Arithmetic on elements is done in this type.
#if IS_FLOAT
#define NUMBER float
#else
#define NUMBER int
#endif

typedef ELEMENT Element;
typedef NUMBER Number;
typedef VECTOR(NUMBER) Numbers;
typedef VECTOR(float) Floats;
typedef VECTOR(int) Ints;

// Each tensor is followed by a vector's worth of unused bytes, so a load needs no count.
Numbers load(global const Element* from) { return CONVERT(NUMBER, VECTOR(vload)(0, from)); }

// Defines a function that stores the first `count` lanes of a vector, or all if there are fewer.
#define DEFINE_STORE(name, Vector, type)                 \
  void name(Vector values, global type* to, int count) { \
    if (count >= LANES) {                                \
      VECTOR(vstore)(CONVERT(type, values), 0, to);      \
      return;                                            \
    }                                                    \
    type lanes[LANES];                                   \
    VECTOR(vstore)(CONVERT(type, values), 0, lanes);     \
    for (int i = 0; i < count; ++i) to[i] = lanes[i];    \
  }
DEFINE_STORE(store, Numbers, ELEMENT)

int divide_up(int dividend, int divisor) { return (dividend + divisor - 1) / divisor; }

// Takes a row-major index apart: returns its coordinate along the last axis, and leaves the index among the others.
int peel(int* index, int size) {
  const int coordinate = (uint)*index % (uint)size;
  *index = (uint)*index / (uint)size;
  return coordinate;
}

int3 strides_of(Loop loop) { return (int3)(loop.strides[0], loop.strides[1], loop.strides[2]); }

// Where a row starts in each tensor of a walk.
int3 row_start(const Walk* walk, int row) {
  int3 start = 0;
  for (int i = 1; i < walk->depth; ++i) start += peel(&row, walk->loops[i].count) * strides_of(walk->loops[i]);
  return start;
}

// A work item's share of a walk: up to LANES neighbours in a row.
typedef struct {
  int3 start;
  int3 strides;
  int count;
} Run;

Run run_of(const Walk* walk, int item) {
  const Loop row = walk->loops[0];
  const int first = peel(&item, divide_up(row.count, LANES)) * LANES;
  const Run run = {row_start(walk, item) + first * strides_of(row), strides_of(row), min(row.count - first, LANES)};
  return run;
}

// Where a pixel starts in an NHWC tensor.
int input_pixel(const Window* window, int batch, int y, int x) {
  return ((batch * window->y.input + y) * window->x.input + x) * window->input_channels;
}

int output_pixel(const Window* window, int batch, int y, int x) {
  return ((batch * window->y.output + y) * window->x.output + x) * window->output_channels;
}

// Where a filter's tap lies for an output position. It may be in the padding.
int tap_position(Axis axis, int position, int tap) {
  return position * axis.stride - axis.pad_before + tap * axis.dilation;
}

// These two keep a NaN in `a`, as std::max and std::min do, which the built-in ones need not.
Numbers larger(Numbers a, Numbers b) { return a < b ? b : a; }
Numbers smaller(Numbers a, Numbers b) { return b < a ? b : a; }

Numbers limit(Numbers values, Bounds bounds) {
#if IS_FLOAT
  return smaller(larger(values, bounds.min), bounds.max);
#else
  return smaller(larger(values, convert_int_sat(bounds.min)), convert_int_sat(bounds.max));
#endif
}

#if IS_QUANTIZED

// kernels::Multiplier::Apply, bit for bit.
Ints apply_multiplier(Ints values, Ints mantissa, Ints exponent) {
  const Ints up = larger(exponent, 0);
  const Ints down = larger(-exponent, 0);
  const Ints ceiling = (Ints)INT_MAX >> up;
  const Ints raised = values > ceiling ? INT_MAX : values < ~ceiling ? INT_MIN : values << up;
  const Ints high = CONVERT(int, (CONVERT(long, raised) * CONVERT(long, mantissa) + (1L << 30)) >> 31);
  const Ints dropped_bits = ~((Ints)(-1) << down);
  // A vector comparison gives -1 where it holds. Halves round away from zero.
  const Ints rounds_up = (high & dropped_bits) > (dropped_bits >> 1) - (high < 0);
  return smaller(larger((high >> down) - rounds_up, -(1 << 30)), (1 << 30) - 1);
}

// The nearest codes to real numbers, with halves away from zero. NaN becomes the lowest. This works on scalars too.
#define NEAREST_CODE(reals, affine, bounds) \
  fmin(fmax(round((reals) / (affine).scale) + (float)(affine).zero_point, (bounds).min), (bounds).max)

#endif
