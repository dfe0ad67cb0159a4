#include "core/ops/resize.h"

#include <cmath>
#include <cstring>

#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

// Codes are blended with weights in this many fractional bits along each axis.
constexpr int kWeightBits = 11;

template <typename T>
void BlendPixel(const T* top_left, const T* top_right, const T* bottom_left, const T* bottom_right, float down,
                float right, int64_t channels, T* output) {
  if constexpr (std::is_integral_v<T>) {
    using Wide = std::conditional_t<sizeof(T) == 1, int32_t, int64_t>;
    constexpr Wide kOne = 1 << kWeightBits;
    const auto y = static_cast<Wide>(std::lrint(down * kOne));
    const auto x = static_cast<Wide>(std::lrint(right * kOne));
    for (int64_t c = 0; c < channels; ++c) {
      const Wide top = top_left[c] * (kOne - x) + top_right[c] * x;
      const Wide bottom = bottom_left[c] * (kOne - x) + bottom_right[c] * x;
      const Wide blend = top * (kOne - y) + bottom * y;
      output[c] = static_cast<T>((blend + (blend > 0 ? kOne : -kOne) * kOne / 2) / (kOne * kOne));
    }
  } else {
    for (int64_t c = 0; c < channels; ++c) {
      const float top = top_left[c] * (1 - right) + top_right[c] * right;
      const float bottom = bottom_left[c] * (1 - right) + bottom_right[c] * right;
      output[c] = top * (1 - down) + bottom * down;
    }
  }
}

Result<Kernel> PrepareBilinear(const NodeView& node) {
  return ForType<float, int8_t, uint8_t, int16_t>(node.input().type, [&]<typename T>(T) {
    return MakeKernel([shape = node.input().shape, rows = ops::LinearTaps(node, 1),
                       columns = ops::LinearTaps(node, 2)](const Buffers& buffers) {
      const int64_t channels = shape[3];
      const int64_t input_row = shape[2] * channels;
      const int64_t output_row = std::ssize(columns) * channels;
      buffers.parallel_for(shape[0] * std::ssize(rows), 4 * output_row, [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          const ops::LinearTap& y = rows[row % std::ssize(rows)];
          const T* picture = buffers.in<T>() + row / std::ssize(rows) * shape[1] * input_row;
          const T* top = picture + y.low * input_row;
          const T* bottom = picture + y.high * input_row;
          T* output = buffers.out<T>() + row * output_row;
          for (const ops::LinearTap& x : columns) {
            BlendPixel(top + x.low * channels, top + x.high * channels, bottom + x.low * channels,
                       bottom + x.high * channels, y.weight, x.weight, channels, output);
            output += channels;
          }
        }
      });
    });
  });
}

Result<Kernel> PrepareNearest(const NodeView& node) {
  const size_t pixel_bytes = node.input().shape[3] * ElementSize(node.input().type);
  return MakeKernel([=, shape = node.input().shape, rows = ops::NearestTaps(node, 1),
                     columns = ops::NearestTaps(node, 2)](const Buffers& buffers) {
    std::byte* output = buffers.outputs[0];
    for (int64_t batch = 0; batch < shape[0]; ++batch) {
      for (const int32_t y : rows) {
        for (const int32_t x : columns) {
          std::memcpy(output, buffers.inputs[0] + ((batch * shape[1] + y) * shape[2] + x) * pixel_bytes, pixel_bytes);
          output += pixel_bytes;
        }
      }
    }
  });
}

}  // namespace

ALLOT_OPERATOR("RESIZE_BILINEAR", {ops::Resize(name), kFloat | kQuantized, PrepareBilinear});
ALLOT_OPERATOR("RESIZE_NEAREST_NEIGHBOR", {ops::Resize(name), kFixedSize, PrepareNearest});

}  // namespace allot::kernels
