// Convolutions. A work item computes a tile: one block of LANES output channels for TILE_PIXELS neighbours in a row.
//
// The host packs everything by block: weights as [block][y][x][input channel], each a vector, and one vector of biases
// and of multipliers for a block. Taps outside the input read `padding`, a pixel of real zeros, so the inner loop has
// no branch. With that, the input's zero point adds the same to every sum, and the biases take it off again.

#if IS_FLOAT
typedef Floats Weights;
#else
typedef VECTOR(short) Weights;  // Less their zero point.
#endif

typedef struct {
  Ints mantissa;
  Ints exponent;
} Multipliers;

typedef struct {
  int batch;
  int y;
  int x;  // Of the first pixel.
} Tile;

Tile tile_at(const Window* window, int index) {
  Tile tile;
  tile.x = peel(&index, divide_up(window->x.output, TILE_PIXELS)) * TILE_PIXELS;
  tile.y = peel(&index, window->y.output);
  tile.batch = index;
  return tile;
}

// The pixel under a tap of the filter. Where the tile is longer than the row, it repeats the row's last pixel.
global const Element* pixel_under(global const Element* input, global const Element* padding, const Window* window,
                                  Tile tile, int pixel, int tap_y, int tap_x) {
  const int y = tap_position(window->y, tile.y, tap_y);
  const int x = tap_position(window->x, min(tile.x + pixel, window->x.output - 1), tap_x);
  const bool inside = (uint)y < (uint)window->y.input && (uint)x < (uint)window->x.input;
  return inside ? input + input_pixel(window, tile.batch, y, x) : padding;
}

// From the sums of a block to its results.
Numbers finish(Numbers sums, global const Multipliers* multipliers, int block, int zero_point, Bounds bounds) {
#if IS_QUANTIZED
  sums = apply_multiplier(sums, multipliers[block].mantissa, multipliers[block].exponent) + zero_point;
#endif
  return limit(sums, bounds);
}

// Neighbouring work items have the same block, so that they share its weights.
kernel void convolve(global uchar* arena, int items, Offset input, Offset output, Window window,
                     global const Weights* weights, global const Numbers* biases, global const Multipliers* multipliers,
                     global const Element* padding, int zero_point, Bounds bounds, int groups) {
  int item = get_global_id(0);
  if (item >= items) return;
  const int depth = window.input_channels / groups;
  const int group_channels = window.output_channels / groups;
  const int group_blocks = divide_up(group_channels, LANES);
  const Tile tile = tile_at(&window, peel(&item, items / (groups * group_blocks)));
  const int block = item;
  const int channel_in_group = peel(&item, group_blocks) * LANES;
  const int group = item;

  Numbers sums[TILE_PIXELS];
#pragma unroll
  for (int p = 0; p < TILE_PIXELS; ++p) sums[p] = biases[block];

  weights += (size_t)block * window.y.filter * window.x.filter * depth;
  for (int tap_y = 0; tap_y < window.y.filter; ++tap_y) {
    for (int tap_x = 0; tap_x < window.x.filter; ++tap_x) {
      global const Element* pixels[TILE_PIXELS];
#pragma unroll
      for (int p = 0; p < TILE_PIXELS; ++p) {
        pixels[p] = pixel_under(TENSOR(Element, input) + group * depth, padding, &window, tile, p, tap_y, tap_x);
      }
      for (int i = 0; i < depth; ++i) {
        const Numbers weight = CONVERT(NUMBER, *weights++);
#pragma unroll
        for (int p = 0; p < TILE_PIXELS; ++p) sums[p] += (Number)pixels[p][i] * weight;
      }
    }
  }

  global Element* results = TENSOR(Element, output) + output_pixel(&window, tile.batch, tile.y, tile.x) +
                            group * group_channels + channel_in_group;
#pragma unroll
  for (int p = 0; p < TILE_PIXELS; ++p) {
    if (tile.x + p >= window.x.output) continue;
    store(finish(sums[p], multipliers, block, zero_point, bounds), results + p * window.output_channels,
          group_channels - channel_in_group);
  }
}

// Each output channel has one input channel of its own. Neighbouring work items have the same pixels, so that they
// read neighbouring memory.
kernel void convolve_depthwise(global uchar* arena, int items, Offset input, Offset output, Window window,
                               global const Weights* weights, global const Numbers* biases,
                               global const Multipliers* multipliers, global const Element* padding, int zero_point,
                               Bounds bounds) {
  int item = get_global_id(0);
  if (item >= items) return;
  const int block = peel(&item, divide_up(window.output_channels, LANES));
  const int channel = block * LANES;
  const Tile tile = tile_at(&window, item);

  Numbers sums[TILE_PIXELS];
#pragma unroll
  for (int p = 0; p < TILE_PIXELS; ++p) sums[p] = biases[block];

  weights += block * window.y.filter * window.x.filter;
  for (int tap_y = 0; tap_y < window.y.filter; ++tap_y) {
    for (int tap_x = 0; tap_x < window.x.filter; ++tap_x) {
      const Numbers weight = CONVERT(NUMBER, *weights++);
#pragma unroll
      for (int p = 0; p < TILE_PIXELS; ++p) {
        sums[p] +=
            load(pixel_under(TENSOR(Element, input) + channel, padding, &window, tile, p, tap_y, tap_x)) * weight;
      }
    }
  }

  global Element* results = TENSOR(Element, output) + output_pixel(&window, tile.batch, tile.y, tile.x) + channel;
#pragma unroll
  for (int p = 0; p < TILE_PIXELS; ++p) {
    if (tile.x + p >= window.x.output) continue;
    store(finish(sums[p], multipliers, block, zero_point, bounds), results + p * window.output_channels,
          window.output_channels - channel);
  }
}
