// Operators that look along whole axes. A work item computes one result of a reduction, or one row of a softmax.
//
// A reduction has two walks over its input: `kept` to the first term of each result, and `reduced` from there to
// each of the `count` terms.

// Where the walk's element number `index` is.
int position_in(const Walk* walk, int index) {
  const int outermost = walk->depth - 1;
  int position = 0;
  for (int i = 0; i < outermost; ++i) position += peel(&index, walk->loops[i].count) * walk->loops[i].strides[0];
  return position + index * walk->loops[outermost].strides[0];
}

#if IS_FLOAT

// Neumaier's summation stands in for the doubles that the portable kernel has.
kernel void reduce_sum(global uchar* arena, int items, Offset input, Offset output, Walk kept, Walk reduced, int count,
                       float divisor) {
  const int item = get_global_id(0);
  if (item >= items) return;
  global const float* terms = TENSOR(float, input) + position_in(&kept, item);
  float sum = 0;
  float lost = 0;
  for (int i = 0; i < count; ++i) {
    const float term = terms[position_in(&reduced, i)];
    const float next = sum + term;
    lost += fabs(sum) >= fabs(term) ? (sum - next) + term : (term - next) + sum;
    sum = next;
  }
  TENSOR(float, output)[item] = (isfinite(sum) ? sum + lost : sum) / divisor;
}

#else

// kernels::Multiplier::ApplyRoundingOnce, and then the zero point.
Element sum_to_code(int sum, Rescaling rescaling, Bounds bounds) {
  const int shift = max(31 - rescaling.exponent, 1);
  const long steps = ((long)sum * rescaling.mantissa + (1L << (shift - 1))) >> shift;
  return (Element)clamp(steps + rescaling.zero_point, (long)bounds.min, (long)bounds.max);
}

// A mean's divisor is part of the rescaling.
kernel void reduce_sum(global uchar* arena, int items, Offset input, Offset output, Walk kept, Walk reduced, int count,
                       int input_zero_point, Rescaling rescaling, Bounds bounds) {
  const int item = get_global_id(0);
  if (item >= items) return;
  global const Element* terms = TENSOR(Element, input) + position_in(&kept, item);
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += terms[position_in(&reduced, i)] - input_zero_point;
  TENSOR(Element, output)[item] = sum_to_code(sum, rescaling, bounds);
}

#endif

// `sign` is 1 for the largest term and -1 for the smallest. Codes keep their meaning, and NaN is passed over.
kernel void reduce_extreme(global uchar* arena, int items, Offset input, Offset output, Walk kept, Walk reduced,
                           int count, float sign) {
  const int item = get_global_id(0);
  if (item >= items) return;
  global const Element* terms = TENSOR(Element, input) + position_in(&kept, item);
  float most = -INFINITY;
  for (int i = 0; i < count; ++i) most = fmax(most, sign * terms[position_in(&reduced, i)]);
  TENSOR(Element, output)[item] = (Element)(sign * most);
}

// `gain` is beta times the input's scale. The input's zero point cancels out.
kernel void softmax(global uchar* arena, int items, Offset input, Offset output, int length, float gain, Affine affine,
                    Bounds bounds) {
  const int row = get_global_id(0);
  if (row >= items) return;
  global const Element* logits = TENSOR(Element, input) + row * length;
  global Element* results = TENSOR(Element, output) + row * length;

  float most = -INFINITY;
  for (int i = 0; i < length; ++i) most = fmax(most, (float)logits[i]);
  float sum = 0;
  for (int i = 0; i < length; ++i) sum += exp(gain * (logits[i] - most));
  for (int i = 0; i < length; ++i) {
    const float probability = exp(gain * (logits[i] - most)) / sum;
#if IS_FLOAT
    results[i] = probability;
#else
    results[i] = (Element)NEAREST_CODE(probability, affine, bounds);
#endif
  }
}
