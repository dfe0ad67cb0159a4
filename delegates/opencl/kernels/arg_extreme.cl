// ARG_MAX and ARG_MIN. A work item looks along one line of `length` elements, which are `stride` apart. The host
// defines INPUT, its NUMBER, OUTPUT, and the comparison by which one element BEATS another.

kernel void arg_extreme(int items, global const INPUT* input, global OUTPUT* output, int length, int stride) {
  const int line = get_global_id(0);
  if (line >= items) return;
  input += line / stride * length * stride + line % stride;
  NUMBER best = READ(INPUT, input);
  int position = 0;
  for (int i = 1; i < length; ++i) {
    const NUMBER value = READ(INPUT, input + i * stride);
    const bool wins = value BEATS best;
    position = wins ? i : position;
    best = wins ? value : best;
  }
  output[line] = position;
}
