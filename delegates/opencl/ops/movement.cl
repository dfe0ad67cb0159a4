// Moves elements without arithmetic. ELEMENT is a word of 1, 2 or 4 bytes; wider types are several of them.

kernel void fill(global uchar* arena, int items, Offset output, int count, int value) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int first = item * LANES;
  store(value, TENSOR(Element, output) + first, count - first);
}

// `origin` is where the walk starts in the input and in the output.
kernel void copy(global uchar* arena, int items, Offset input, Offset output, int2 origin, Walk walk) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const Run run = run_of(&walk, item);
  global const Element* from = TENSOR(Element, input) + (origin.s0 + run.start.s0);
  global Element* to = TENSOR(Element, output) + (origin.s1 + run.start.s1);
  if (run.strides.s0 == 1 && run.strides.s1 == 1) {
    store(load(from), to, run.count);
  } else {
    for (int i = 0; i < run.count; ++i) to[i * run.strides.s1] = from[i * run.strides.s0];
  }
}

// Copies bytes, and replaces each by its entry in `table`.
kernel void look_up(global uchar* arena, int items, Offset input, Offset output, int2 origin, Walk walk,
                    global const uchar* table) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const Run run = run_of(&walk, item);
  global const uchar* from = TENSOR(uchar, input) + (origin.s0 + run.start.s0);
  global uchar* to = TENSOR(uchar, output) + (origin.s1 + run.start.s1);
  for (int i = 0; i < run.count; ++i) to[i * run.strides.s1] = table[from[i * run.strides.s0]];
}
