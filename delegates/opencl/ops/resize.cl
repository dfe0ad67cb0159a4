// Resizing. A work item computes LANES channels of one pixel. The host says where each row and column samples.

typedef struct {
  int batch;
  int y;
  int x;
  int channel;
} Position;

Position position_of(const Window* window, int item) {
  Position at;
  at.channel = peel(&item, divide_up(window->output_channels, LANES)) * LANES;
  at.x = peel(&item, window->x.output);
  at.y = peel(&item, window->y.output);
  at.batch = item;
  return at;
}

Numbers sample(global const Element* input, const Window* window, Position at, int y, int x) {
  return load(input + input_pixel(window, at.batch, y, x) + at.channel);
}

void store_at(Numbers values, global Element* output, const Window* window, Position at) {
  store(values, output + output_pixel(window, at.batch, at.y, at.x) + at.channel, window->output_channels - at.channel);
}

Floats blend(Floats low, Floats high, float weight) { return low * (1.0f - weight) + high * weight; }

Floats sample_between(global const Element* input, const Window* window, Position at, int y, Tap x) {
  return blend(CONVERT(float, sample(input, window, at, y, x.low)),
               CONVERT(float, sample(input, window, at, y, x.high)), x.weight);
}

kernel void resize_bilinear(global uchar* arena, int items, Offset input, Offset output, Window window,
                            global const Tap* rows, global const Tap* columns) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const Position at = position_of(&window, item);
  const Tap y = rows[at.y];
  const Tap x = columns[at.x];
  Floats result = blend(sample_between(TENSOR(Element, input), &window, at, y.low, x),
                        sample_between(TENSOR(Element, input), &window, at, y.high, x), y.weight);
#if IS_QUANTIZED
  result = round(result);
#endif
  store_at(CONVERT(NUMBER, result), TENSOR(Element, output), &window, at);
}

kernel void resize_nearest(global uchar* arena, int items, Offset input, Offset output, Window window,
                           global const int* rows, global const int* columns) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const Position at = position_of(&window, item);
  store_at(sample(TENSOR(Element, input), &window, at, rows[at.y], columns[at.x]), TENSOR(Element, output), &window,
           at);
}
