#include "core/ops/window.h"

#include "core/error.h"

namespace allot::ops {

WindowAxis WindowAxis::Slide(Padding padding, int64_t input, int64_t filter, int64_t stride, int64_t dilation) {
  WindowAxis axis{input, filter, stride, dilation};
  axis.output = (input + stride - (padding == Padding::kSame ? 1 : axis.span())) / stride;
  const int64_t total_padding = std::max<int64_t>(0, (axis.output - 1) * stride + axis.span() - input);
  if (padding == Padding::kSame) {
    axis.pad_before = total_padding / 2;
    axis.pad_after = total_padding - axis.pad_before;
  }
  return axis;
}

WindowAxis WindowAxis::Padded(int64_t before, int64_t after) const {
  if (before + after == 0) return *this;
  WindowAxis padded = *this;
  padded.pad_before += before;
  padded.pad_after += after;
  padded.output = (padded.pad_before + input + padded.pad_after + stride - span()) / stride;
  return padded;
}

WindowAxis WindowAxis::Spread(Padding padding, int64_t input, int64_t output, int64_t filter, int64_t stride,
                              int64_t dilation) {
  WindowAxis axis{input, filter, stride, dilation, output, Slide(padding, output, filter, stride, dilation).pad_before};
  axis.pad_after = axis.origin(input - 1) + axis.span() - output;
  return axis;
}

Status CheckPositive(Size2d size, std::string_view what) {
  ALLOT_VALIDATE(size.height > 0 && size.width > 0, "{} is {}x{}, but must be at least 1x1", what, size.height,
                 size.width);
  return {};
}

Status CheckFits(const WindowAxis& axis) {
  ALLOT_VALIDATE(axis.output > 0 || axis.input == 0, "the filter spans {} positions, but the input has only {}",
                 axis.span(), axis.input);
  return {};
}

}  // namespace allot::ops
