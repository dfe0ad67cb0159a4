// Convolutions in which each output channel has one input channel of its own. A work item computes one block of
// channels for TILE_ROWS neighbouring pixels of a row.

// `zero_points` are the input's and the output's.
kernel void depthwise(int items, global const INPUT* input, global const WEIGHT* weights, global const Block* blocks,
                      int2 zero_points, Window window, EPILOGUE_PARAMETERS) {
  int item = get_global_id(0);
  if (item >= items) return;
  const int column = peel_vector(&item, window.channels);
  const int first_x = peel(&item, divide_up(window.x.output, TILE_ROWS)) * TILE_ROWS;
  const int first_row = item * window.x.output + first_x;
  const int output_y = peel(&item, window.y.output);
  const int batch = item;
  const int count = window.channels - column;

  global const Block* block = blocks + column / LANES;
  weights += (size_t)column * window.y.filter * window.x.filter;
  Numbers sums[TILE_ROWS];
  UNROLLED for (int p = 0; p < TILE_ROWS; ++p) sums[p] = first_sums(block);

  for (int tap_y = 0; tap_y < window.y.filter; ++tap_y) {
    const int y = tap_position(window.y, output_y, tap_y);
    for (int tap_x = 0; tap_x < window.x.filter; ++tap_x, weights += LANES) {
      const Numbers weight = load_weights(weights, block);
      UNROLLED for (int p = 0; p < TILE_ROWS; ++p) {
        const int x = tap_position(window.x, first_x + p, tap_x);
        const Numbers values = is_inside(window.y, y) & is_inside(window.x, x)
                                   ? LOAD(INPUT, input + input_pixel(&window, batch, y, x) + column, count)
                                   : (Numbers)(NUMBER)zero_points.s0;
        sums[p] += CENTERED(values, zero_points.s0) * weight;
      }
    }
  }

  ROLLED for (int p = 0; p < min(TILE_ROWS, window.x.output - first_x); ++p) {
    finish(results_of(take_first(sums), block, zero_points.s1), first_row + p, column, count, EPILOGUE_ARGUMENTS);
  }
}
