// How a filter slides over its input, for convolutions and pools.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/graph.h"

namespace allot::ops {

enum class Padding { kSame, kValid };

struct Size2d {
  int64_t height = 1;
  int64_t width = 1;
};

struct WindowAxis {
  int64_t input = 1;
  int64_t filter = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t output = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;

  // `stride` and `dilation` must be positive.
  static WindowAxis Slide(Padding padding, int64_t input, int64_t filter, int64_t stride, int64_t dilation = 1);
  // The reverse, for a transposed convolution: the filter slides over the output, so origin() takes an input position.
  // `pad_after` is negative where the output reaches past the last tap.
  static WindowAxis Spread(Padding padding, int64_t input, int64_t output, int64_t filter, int64_t stride,
                           int64_t dilation = 1);

  // The same over an input that has these further margins.
  WindowAxis Padded(int64_t before, int64_t after) const;

  int64_t span() const { return (filter - 1) * dilation + 1; }
  // Where tap 0 lies for an output position; it may be in the padding.
  int64_t origin(int64_t position) const { return position * stride - pad_before; }
  // The taps that lie inside the input for an output position are [first_tap, end_tap).
  int64_t first_tap(int64_t position) const {
    return std::max<int64_t>(0, (dilation - 1 - origin(position)) / dilation);
  }
  int64_t end_tap(int64_t position) const {
    return std::min(filter, (input - origin(position) + dilation - 1) / dilation);
  }
};

struct Window2d {
  int64_t batch = 1;
  WindowAxis y;
  WindowAxis x;
  int64_t input_channels = 1;
  int64_t output_channels = 1;

  Shape output_shape() const { return {batch, y.output, x.output, output_channels}; }
};

Status CheckPositive(Size2d size, std::string_view what);
// Whether the input is large enough for the filter.
Status CheckFits(const WindowAxis& axis);

}  // namespace allot::ops
