// A strided copy, with a work item for each vector of the innermost loop, which has `length` elements. `origin` is
// where the walk starts in each tensor. The host defines INPUT and OUTPUT, and whether elements go THROUGH_TABLE.

#if THROUGH_TABLE
#define CONVERTED(code) table[code - lowest_code]
#else
#define CONVERTED(element) element
#endif

kernel void copy(int items, global const INPUT* input, global OUTPUT* output, global const Loop* loops, int2 origin,
                 int length, global const OUTPUT* table, int lowest_code) {
  int row = get_global_id(0);
  if (row >= items) return;
  const int first = peel_vector(&row, length);
  const int count = min(length - first, LANES);
  const int2 start = origin + locate(loops, row * length + first);
  const int2 strides = vload2(0, loops->strides);
  if (WHOLE || (!THROUGH_TABLE && strides.s0 == 1 && strides.s1 == 1)) {
    STORE(OUTPUT, LOAD(INPUT, input + start.s0, count), output + start.s1, count);
    return;
  }
  if (!THROUGH_TABLE && strides.s0 == 0 && strides.s1 == 1) {
    STORE(OUTPUT, READ(INPUT, input + start.s0), output + start.s1, count);
    return;
  }
  for (int i = 0; i < count; ++i) {
    const int2 position = start + i * strides;
    WRITE(OUTPUT, CONVERTED(READ(INPUT, input + position.s0)), output + position.s1);
  }
}
