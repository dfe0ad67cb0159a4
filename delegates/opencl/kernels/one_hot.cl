// ONE_HOT, with a work item for each element of the output, which is [outer, classes, inner]. The host defines INDEX,
// OUTPUT, and how the values ON and OFF are stored.

kernel void one_hot(int items, global const INDEX* indices, global const ON* on, global const OFF* off,
                    global OUTPUT* output, int classes, int inner) {
  int item = get_global_id(0);
  if (item >= items) return;
  output += item;
  const int place = peel(&item, inner);
  const int own_class = peel(&item, classes);
  WRITE(OUTPUT, indices[item * inner + place] == own_class ? READ(ON, on) : READ(OFF, off), output);
}
