// Picks rows of `length` elements by indices that arrive as data, with a work item for each vector. The output is
// [batches, outer, picks, length], the indices are [batches, picks, rank], and the input is [batches, outer, sizes...,
// length]. The host defines INPUT, OUTPUT and INDEX.

kernel void gather(int items, global const INPUT* input, global OUTPUT* output, global const INDEX* indices,
                   global const int* sizes, int rank, int outer, int picks, int length, global int* fault) {
  int item = get_global_id(0);
  if (item >= items) return;
  const int column = peel_vector(&item, length);
  output += item * length + column;
  const int pick = peel(&item, picks);
  indices += (item / outer * picks + pick) * rank;

  int row = item;
  for (int axis = 0; axis < rank; ++axis) {
    if (indices[axis] < 0 || indices[axis] >= sizes[axis]) {
      atomic_or(fault, 1);
      return;
    }
    row = row * sizes[axis] + (int)indices[axis];
  }
  STORE(OUTPUT, LOAD(INPUT, input + row * length + column, length - column), output, length - column);
}
