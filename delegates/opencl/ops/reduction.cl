// Operators that look along whole axes. A work item computes one result of a reduction, or one row of a softmax.
// For float tensors an Affine is the identity.

#if IS_FLOAT
typedef float Total;
#define HIGHEST INFINITY
Element from_real(float real, Affine affine, Bounds bounds) { return real; }
#else
typedef long Total;
#define HIGHEST LONG_MAX
Element from_real(float real, Affine affine, Bounds bounds) { return (Element)NEAREST_CODE(real, affine, bounds); }
#endif

// Defines a kernel that starts from `initial`, and takes in each x by total = `step`. `kept` walks over the results
// and `reduced` over the `count` elements of one, both in the input.
#define REDUCTION(name, initial, step, divisor)                                                                     \
  kernel void name(global uchar* arena, int items, Offset input, Offset output, Walk kept, Walk reduced, int count, \
                   Affine from, Affine to, Bounds bounds) {                                                         \
    const int item = get_global_id(0);                                                                              \
    if (item >= items) return;                                                                                      \
    int kept_row = item;                                                                                            \
    const int along_row = peel(&kept_row, kept.loops[0].count) * kept.loops[0].strides[0];                          \
    global const Element* first = TENSOR(Element, input) + row_start(&kept, kept_row).s0 + along_row;               \
    const Loop inner = reduced.loops[0];                                                                            \
    Total total = initial;                                                                                          \
    for (int row = 0; row < count / inner.count; ++row) {                                                           \
      global const Element* elements = first + row_start(&reduced, row).s0;                                         \
      for (int i = 0; i < inner.count; ++i) {                                                                       \
        const Total x = elements[i * inner.strides[0]] - from.zero_point;                                           \
        total = step;                                                                                               \
      }                                                                                                             \
    }                                                                                                               \
    TENSOR(Element, output)[item] = from_real(from.scale * total / divisor, to, bounds);                            \
  }

// clang-format off
REDUCTION(reduce_sum, 0, total + x, 1)
REDUCTION(reduce_mean, 0, total + x, count)
REDUCTION(reduce_max, -HIGHEST, total < x ? x : total, 1)
REDUCTION(reduce_min, HIGHEST, x < total ? x : total, 1)
// clang-format on

// `gain` is beta times the input's scale. The input's zero point cancels out.
kernel void softmax(global uchar* arena, int items, Offset input, Offset output, int length, float gain, Affine to,
                    Bounds bounds) {
  const int row = get_global_id(0);
  if (row >= items) return;
  global const Element* logits = TENSOR(Element, input) + row * length;
  global Element* results = TENSOR(Element, output) + row * length;

  float most = -INFINITY;
  for (int i = 0; i < length; ++i) most = fmax(most, (float)logits[i]);
  float sum = 0;
  for (int i = 0; i < length; ++i) sum += exp(gain * (logits[i] - most));
  for (int i = 0; i < length; ++i) results[i] = from_real(exp(gain * (logits[i] - most)) / sum, to, bounds);
}
