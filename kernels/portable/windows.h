// Walks the output pixels of a convolution or a pool.
#pragma once

#include "core/ops/window.h"
#include "core/parallel.h"

namespace allot::kernels {

// One output pixel, and the taps of the filter that fall inside the input.
struct Patch {
  int64_t pixel;   // Counted over the whole output.
  int64_t origin;  // The input pixel under tap (0, 0), counted over the whole input. It may lie outside.
  int64_t first_y, end_y;
  int64_t first_x, end_x;

  int64_t tap_count() const { return (end_y - first_y) * (end_x - first_x); }
};

inline int64_t InputPixel(const ops::Window2d& window, const Patch& patch, int64_t tap_y, int64_t tap_x) {
  return patch.origin + tap_y * window.y.dilation * window.x.input + tap_x * window.x.dilation;
}

// Calls visit(patch) for each output pixel. `cost` is the work for one.
template <typename Visit>
void ForEachPatch(const ops::Window2d& window, ParallelFor& parallel_for, int64_t cost, const Visit& visit) {
  const ops::WindowAxis& y = window.y;
  const ops::WindowAxis& x = window.x;
  parallel_for(window.batch * y.output, cost * x.output, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t out_y = row % y.output;
      const int64_t row_origin = (row / y.output * y.input + y.origin(out_y)) * x.input;
      const int64_t first_y = y.first_tap(out_y);
      const int64_t end_y = y.end_tap(out_y);
      for (int64_t out_x = 0; out_x < x.output; ++out_x) {
        visit(Patch{row * x.output + out_x, row_origin + x.origin(out_x), first_y, end_y, x.first_tap(out_x),
                    x.end_tap(out_x)});
      }
    }
  });
}

// Calls visit(input pixel, tap) for each tap of the patch, with taps counted row by row over the whole filter.
template <typename Visit>
void ForEachTap(const ops::Window2d& window, const Patch& patch, const Visit& visit) {
  for (int64_t tap_y = patch.first_y; tap_y < patch.end_y; ++tap_y) {
    for (int64_t tap_x = patch.first_x; tap_x < patch.end_x; ++tap_x) {
      visit(InputPixel(window, patch, tap_y, tap_x), tap_y * window.x.filter + tap_x);
    }
  }
}

// Kernels that keep a sum for each channel take this many at a time, so that the sums fit on the stack.
inline constexpr int64_t kChannelBlock = 64;

}  // namespace allot::kernels
