// Pools. A work item computes one vector of one pixel, from the taps that lie inside the input. The host defines INPUT,
// its NUMBER, and the STATISTIC.

enum Statistic { kAverage, kMaximum, kRootMeanSquare };

typedef VECTOR(NUMBER) Numbers;

// The first position under the filter, and the one after the last.
static int2 covered(Axis axis, int position) {
  const int first = tap_position(axis, position, 0);
  return (int2)(max(first, 0), min(first + axis.filter, axis.input));
}

static Numbers start_float(void) { return STATISTIC == kMaximum ? -FLT_MAX : 0; }
static Numbers start_int(void) { return STATISTIC == kMaximum ? INT_MIN : 0; }

static Floats average_float(Floats sums, int count) {
  return STATISTIC == kRootMeanSquare ? sqrt(sums / (float)count) : sums / (float)count;
}
// Halves round away from zero.
static Ints average_int(Ints sums, int count) { return (sums < 0 ? sums - count / 2 : sums + count / 2) / count; }

kernel void pool(int items, global const INPUT* input, Window window, EPILOGUE_PARAMETERS) {
  int item = get_global_id(0);
  if (item >= items) return;
  const int column = peel_vector(&item, window.channels);
  const int count = window.channels - column;
  const int row = item;
  const int2 xs = covered(window.x, peel(&item, window.x.output));
  const int2 ys = covered(window.y, peel(&item, window.y.output));

  Numbers result = JOIN(start_, NUMBER)();
  for (int y = ys.lo; y < ys.hi; ++y) {
    for (int x = xs.lo; x < xs.hi; ++x) {
      const Numbers values = LOAD(INPUT, input + input_pixel(&window, item, y, x) + column, count);
      result =
          STATISTIC == kMaximum ? LARGER(result, values) : result + (STATISTIC == kAverage ? values : values * values);
    }
  }
  if (STATISTIC != kMaximum) result = JOIN(average_, NUMBER)(result, (ys.hi - ys.lo) * (xs.hi - xs.lo));
  finish(result, row, column, count, EPILOGUE_ARGUMENTS);
}
