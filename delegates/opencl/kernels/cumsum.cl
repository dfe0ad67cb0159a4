// CUMSUM. A work item sums along one line of `length` elements, which are `stride` apart. The host defines INPUT,
// OUTPUT, and the NUMBER that sums are kept in.

kernel void cumsum(int items, global const INPUT* input, global OUTPUT* output, int length, int stride, int exclusive,
                   int reverse) {
  const int line = get_global_id(0);
  if (line >= items) return;
  const int start = line / stride * length * stride + line % stride;
  NUMBER sum = 0;
  for (int step = 0; step < length; ++step) {
    const int position = start + (reverse ? length - 1 - step : step) * stride;
    const NUMBER before = sum;
    sum += READ(INPUT, input + position);
    WRITE(OUTPUT, exclusive ? before : sum, output + position);
  }
}
