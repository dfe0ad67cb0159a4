// What all kernels share. A program has one kernel, and the host defines its Tiling:
//
//   LANES             how many neighbours along a tensor's last axis a work item handles, as one vector
//   WHOLE             whether that axis divides into whole vectors, which are then aligned too
//   TILE_ROWS         for how many rows of the output a work item of a layer does so
//   GROUP_X, GROUP_Y  the work group's size if its items share local memory, and otherwise 1
//
// Tensors are row-major, as on the host. Macros such as INPUT name how one is stored; arithmetic is done on its
// "number" type, which is float, int or long. Sizes and attributes are arguments, so that few programs serve a model.
//
// Every kernel's first parameter is the number of work items along the first axis. Ranges are rounded up to whole
// groups, so there may be more.

typedef struct Affine Affine;
typedef struct Axis Axis;
typedef struct Bounds Bounds;
typedef struct Grid Grid;
typedef struct Loop Loop;
typedef struct Product Product;
typedef struct Recipe Recipe;
typedef struct Rescaling Rescaling;
typedef struct Slice Slice;
typedef struct Tap Tap;
typedef struct Window Window;

#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b
// The vector form of a type or a built-in function: VECTOR(float) is float16, and VECTOR(vload) is vload16.
#define VECTOR(name) JOIN(name, LANES)
#define CONVERT(type, vector) VECTOR(JOIN(convert_, type))(vector)
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

typedef VECTOR(float) Floats;
typedef VECTOR(int) Ints;
typedef VECTOR(long) Longs;

// One element.
#define READ(type, from) JOIN(read_, type)(from)
#define WRITE(type, value, to) JOIN(write_, type)(value, to)
// Four elements, or LANES, at a multiple of that.
#define READ_FOUR(type, from) JOIN(read_four_, type)(from)
#define LOAD_ALIGNED(type, from) JOIN(load_aligned_, type)(from)
// The first `count` lanes of a vector. The others load as zeros.
#define LOAD(type, from, count) JOIN(load_, type)(from, count)
#define STORE(type, values, to, count) JOIN(store_, type)(values, to, count)

// clang-format off
#define DEFINE_BASIC_ACCESS(type, number)                                                                             \
  static number read_##type(global const type* from) { return *from; }                                                \
  static void write_##type(number value, global type* to) { *to = (type)value; }                                      \
  static number##4 read_four_##type(global const type* from) {                                                        \
    return convert_##number##4(*(global const type##4*)from);                                                         \
  }                                                                                                                   \
  static VECTOR(number) load_aligned_##type(global const type* from) {                                                \
    return CONVERT(number, *(global const VECTOR(type)*)from);                                                        \
  }                                                                                                                   \
  static void store_aligned_##type(VECTOR(number) values, global type* to) {                                          \
    *(global VECTOR(type)*)to = CONVERT(type, values);                                                                \
  }                                                                                                                   \
  static VECTOR(number) load_unaligned_##type(global const type* from) {                                              \
    return CONVERT(number, VECTOR(vload)(0, from));                                                                   \
  }                                                                                                                   \
  static void store_unaligned_##type(VECTOR(number) values, global type* to) {                                        \
    VECTOR(vstore)(CONVERT(type, values), 0, to);                                                                     \
  }

#define DEFINE_COUNTED_ACCESS(type, number)                                                                           \
  static VECTOR(number) load_##type(global const type* from, int count) {                                             \
    if (WHOLE) return load_aligned_##type(from);                                                                      \
    if (count >= LANES) return load_unaligned_##type(from);                                                           \
    number lanes[LANES] = {0};                                                                                        \
    for (int i = 0; i < count; ++i) lanes[i] = read_##type(from + i);                                                 \
    return VECTOR(vload)(0, lanes);                                                                                   \
  }                                                                                                                   \
  static void store_##type(VECTOR(number) values, global type* to, int count) {                                       \
    if (WHOLE) {                                                                                                      \
      store_aligned_##type(values, to);                                                                               \
    } else if (count >= LANES) {                                                                                      \
      store_unaligned_##type(values, to);                                                                             \
    } else {                                                                                                          \
      number lanes[LANES];                                                                                            \
      VECTOR(vstore)(values, 0, lanes);                                                                               \
      for (int i = 0; i < count; ++i) write_##type(lanes[i], to + i);                                                 \
    }                                                                                                                 \
  }

#define DEFINE_ACCESS(type, number) DEFINE_BASIC_ACCESS(type, number) DEFINE_COUNTED_ACCESS(type, number)
DEFINE_ACCESS(float, float)
DEFINE_ACCESS(char, int)
DEFINE_ACCESS(uchar, int)
DEFINE_ACCESS(short, int)
DEFINE_ACCESS(int, int)
DEFINE_ACCESS(long, long)

// Every device can store halves through these functions, with or without cl_khr_fp16.
static float read_half(global const half* from) { return vload_half(0, from); }
static void write_half(float value, global half* to) { vstore_half(value, 0, to); }
static float4 read_four_half(global const half* from) { return vloada_half4(0, from); }
static Floats load_aligned_half(global const half* from) { return VECTOR(vloada_half)(0, from); }
static void store_aligned_half(Floats values, global half* to) { VECTOR(vstorea_half)(values, 0, to); }
static Floats load_unaligned_half(global const half* from) { return VECTOR(vload_half)(0, from); }
static void store_unaligned_half(Floats values, global half* to) { VECTOR(vstore_half)(values, 0, to); }
DEFINE_COUNTED_ACCESS(half, float)
// clang-format on

static int divide_up(int dividend, int divisor) { return (dividend + divisor - 1) / divisor; }

// Takes a row-major index apart: returns its coordinate along the last axis, and leaves the index among the others.
static int peel(int* index, int size) {
  const uint others = (uint)*index / (uint)size;
  const int coordinate = *index - others * size;
  *index = others;
  return coordinate;
}

// The same for a work item that has one vector of a row: returns its first column, and leaves the row.
static int peel_vector(int* item, int columns) { return peel(item, divide_up(columns, LANES)) * LANES; }

// Where the element number `index` of a walk is, in each of its tensors.
static int2 locate(global const Loop* loop, int index) {
  int2 position = 0;
  for (; loop->count != 0; ++loop) position += peel(&index, loop->count) * vload2(0, loop->strides);
  return position + index * vload2(0, loop->strides);
}

// Where a filter's tap lies for an output position. It may be in the padding.
static int tap_position(Axis axis, int position, int tap) {
  return position * axis.stride - axis.pad_before + tap * axis.dilation;
}

static bool is_inside(Axis axis, int position) { return (uint)position < (uint)axis.input; }

// Where a pixel starts in an NHWC input.
static int input_pixel(const Window* window, int batch, int y, int x) {
  return ((batch * window->y.input + y) * window->x.input + x) * window->channels;
}

// These two keep a NaN in `a`, as std::max and std::min do, which the built-in ones need not.
#define LARGER(a, b) ((a) < (b) ? (b) : (a))
#define SMALLER(a, b) ((b) < (a) ? (b) : (a))

// kernels::Multiplier::Apply, bit for bit.
static Ints apply_multiplier(Ints values, Ints mantissa, Ints exponent) {
  const Ints up = LARGER(exponent, 0);
  const Ints down = up - exponent;
  const Ints ceiling = (Ints)INT_MAX >> up;
  const Ints raised = values > ceiling ? INT_MAX : values < ~ceiling ? INT_MIN : values << up;
  const Ints high = CONVERT(int, (CONVERT(long, raised) * CONVERT(long, mantissa) + (1L << 30)) >> 31);
  const Ints dropped_bits = ~((Ints)(-1) << down);
  // A vector comparison gives -1 where it holds. Halves round away from zero.
  const Ints rounded = (high >> down) - ((high & dropped_bits) > (dropped_bits >> 1) - (high < 0));
  return SMALLER(LARGER(rounded, -(1 << 30)), (1 << 30) - 1);
}
