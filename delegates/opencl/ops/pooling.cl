// Pools. A work item computes LANES channels of one pixel, from the taps that lie inside the input.

typedef struct {
  int batch;
  int channel;
  int2 y;  // The first input row, and the one after the last.
  int2 x;
  int output;
} Patch;

int2 covered(Axis axis, int position) {
  const int first = tap_position(axis, position, 0);
  return (int2)(max(first, 0), min(first + axis.filter, axis.input));
}

Patch patch_of(const Window* window, int item) {
  const int channel = peel(&item, divide_up(window->output_channels, LANES)) * LANES;
  const int x = peel(&item, window->x.output);
  const int y = peel(&item, window->y.output);
  const Patch patch = {item, channel, covered(window->y, y), covered(window->x, x),
                       output_pixel(window, item, y, x) + channel};
  return patch;
}

Numbers average(Numbers sums, int count) {
#if IS_FLOAT
  return sums / (float)count;
#else
  return (sums < 0 ? sums - count / 2 : sums + count / 2) / count;  // Halves round away from zero.
#endif
}

kernel void average_pool(global uchar* arena, int items, Offset input, Offset output, Window window, Bounds bounds) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const Patch patch = patch_of(&window, item);
  global const Element* from = TENSOR(Element, input) + patch.channel;
  Numbers sums = 0;
  for (int y = patch.y.lo; y < patch.y.hi; ++y) {
    for (int x = patch.x.lo; x < patch.x.hi; ++x) sums += load(from + input_pixel(&window, patch.batch, y, x));
  }
  const int count = (patch.y.hi - patch.y.lo) * (patch.x.hi - patch.x.lo);
  store(limit(average(sums, count), bounds), TENSOR(Element, output) + patch.output,
        window.output_channels - patch.channel);
}

kernel void max_pool(global uchar* arena, int items, Offset input, Offset output, Window window, Bounds bounds) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const Patch patch = patch_of(&window, item);
  global const Element* from = TENSOR(Element, input) + patch.channel;
  Numbers most = (Number)bounds.min;
  for (int y = patch.y.lo; y < patch.y.hi; ++y) {
    for (int x = patch.x.lo; x < patch.x.hi; ++x) {
      most = larger(most, load(from + input_pixel(&window, patch.batch, y, x)));
    }
  }
  store(limit(most, bounds), TENSOR(Element, output) + patch.output, window.output_channels - patch.channel);
}
