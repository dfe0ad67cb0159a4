// Convolutions of every kind but depthwise, and matrix products. A work item computes one block of output channels for
// TILE_ROWS pixels. The range is blocks, tiles of pixels, slices.
//
// Taps outside the input read `padding`, a pixel of real zeros, so that the inner loop has no branch.

#define STAGED (GROUP_X > 1)

typedef struct {
  int batch;
  int y;
  int x;
} Pixel;

static Pixel next_pixel(Pixel pixel, const Window* window) {
  if (++pixel.x < window->x.output) return pixel;
  pixel.x = 0;
  if (++pixel.y < window->y.output) return pixel;
  pixel.y = 0;
  ++pixel.batch;
  return pixel;
}

static int position_in(Grid grid, int batch, int y, int x) {
  return grid.first + batch * grid.batch + y * grid.y + x * grid.x;
}

// What the items of a group fetch for each other: GROUP_X steps of all their pixels and of all their blocks.
typedef struct {
  Inputs inputs[GROUP_X][TILE_ROWS][GROUP_Y];
  Weights weights[GROUP_X][GROUP_X];
} Stage;

// Adds the products of one tap. Neighbouring items fetch neighbouring inputs, and each value is fetched once.
static void add_staged(Numbers* sums, global const INPUT** pixels, global const WEIGHT* weights,
                       global const Block* block, int depth, int zero_point, local Stage* stage) {
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  for (int first = 0; first < depth; first += GROUP_X * STEP) {
    const int steps = min(GROUP_X, (depth - first) / STEP);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x < steps) {
      UNROLLED for (int p = 0; p < TILE_ROWS; ++p) {
        stage->inputs[x][p][y] = inputs_at(pixels[p] + first + x * STEP, zero_point);
      }
    }
    for (int step = y; step < steps; step += GROUP_Y) {
      stage->weights[step][x] = weights_at(weights + (first + step * STEP) * LANES, block);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 0; step < steps; ++step) {
      const Weights own = stage->weights[step][x];
      UNROLLED for (int p = 0; p < TILE_ROWS; ++p) sums[p] = multiply_add(sums[p], stage->inputs[step][p][y], &own);
    }
  }
}

// The same, where a cache does the sharing.
static void add_directly(Numbers* sums, global const INPUT** pixels, global const WEIGHT* weights,
                         global const Block* block, int depth, int zero_point) {
  for (int i = 0; i < depth; i += STEP, weights += STEP * LANES) {
    const Weights own = weights_at(weights, block);
    UNROLLED for (int p = 0; p < TILE_ROWS; ++p) {
      sums[p] = multiply_add(sums[p], inputs_at(pixels[p] + i, zero_point), &own);
    }
  }
}

// `zero_points` are the input's and the output's.
kernel void product(int items, global const INPUT* input, global const WEIGHT* weights, global const Block* blocks,
                    int2 zero_points, global const INPUT* padding, global const Slice* slices, Product size,
                    EPILOGUE_PARAMETERS) {
  global const Slice* slice = slices + get_global_id(2);
  const Window window = slice->window;
  const bool has_block = (int)get_global_id(0) < items;
  const int own_block = min((int)get_global_id(0), items - 1);

  Pixel tile[TILE_ROWS];
  tile[0].batch = get_global_id(1) * TILE_ROWS;
  tile[0].x = peel(&tile[0].batch, window.x.output);
  tile[0].y = peel(&tile[0].batch, window.y.output);
  UNROLLED for (int p = 1; p < TILE_ROWS; ++p) tile[p] = next_pixel(tile[p - 1], &window);
#if STAGED
  local Stage stage;  // An item without results of its own still fetches for the others.
#else
  if (!has_block || tile[0].batch >= window.batch) return;
#endif

  global const Block* block = blocks + slice->block + own_block;
  weights += (size_t)(slice->block + own_block) * size.terms * LANES;
  input += slice->input;
  Numbers sums[TILE_ROWS];
  UNROLLED for (int p = 0; p < TILE_ROWS; ++p) sums[p] = first_sums(block);

  for (int tap_y = 0; tap_y < window.y.filter; ++tap_y) {
    for (int tap_x = 0; tap_x < window.x.filter; ++tap_x) {
      global const INPUT* pixels[TILE_ROWS];
      UNROLLED for (int p = 0; p < TILE_ROWS; ++p) {
        const int y = tap_position(window.y, tile[p].y, tap_y);
        const int x = tap_position(window.x, tile[p].x, tap_x);
        const bool exists = is_inside(window.y, y) & is_inside(window.x, x) & (tile[p].batch < window.batch);
        pixels[p] = exists ? input + input_pixel(&window, tile[p].batch, y, x) : padding;
      }
      global const WEIGHT* tap = weights + (size_t)position_in(slice->taps, 0, tap_y, tap_x) * size.depth * LANES;
#if STAGED
      add_staged(sums, pixels, tap, block, size.depth, zero_points.s0, &stage);
#else
      add_directly(sums, pixels, tap, block, size.depth, zero_points.s0);
#endif
    }
  }

  if (!has_block) return;
  const Grid rows = slice->rows;
  const int column = slice->column + own_block * LANES;
  Pixel pixel = tile[0];
  ROLLED for (int p = 0; p < TILE_ROWS && pixel.batch < window.batch; ++p, pixel = next_pixel(pixel, &window)) {
    finish(results_of(take_first(sums), block, zero_points.s1), position_in(rows, pixel.batch, pixel.y, pixel.x),
           column, size.columns - own_block * LANES, EPILOGUE_ARGUMENTS);
  }
}
