// MediaPipe's max pool that remembers where its maxima were, and its inverse.
#include "core/ops/pooling.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/windows.h"

namespace allot::kernels {
namespace {

// Added to each tap's number, so that it still truncates to itself after the rounding errors of a GPU.
constexpr float kTapMargin = 0.1F;

Result<Kernel> PreparePool(const NodeView& node) {
  const Range<float> range = ops::ClampRange(node.attrs<ops::PoolAttrs>().activation);
  const auto cost = static_cast<int64_t>(EstimateWork(node).operations) /
                    std::max<int64_t>(1, ElementCount(node.output().shape, 0, 3));
  return MakeKernel([=, window = ops::PoolWindow(node)](const Buffers& buffers) {
    const int64_t channels = window.output_channels;
    ForEachPatch(window, buffers.parallel_for, cost, [&](const Patch& patch) {
      float* maxima = buffers.out<float>(0) + patch.pixel * channels;
      float* taps = buffers.out<float>(1) + patch.pixel * channels;
      bool is_first = true;
      ForEachTap(window, patch, [&](int64_t pixel, int64_t tap) {
        const float* values = buffers.in<float>() + pixel * channels;
        for (int64_t c = 0; c < channels; ++c) {
          if (!is_first && !(values[c] > maxima[c])) continue;
          maxima[c] = values[c];
          taps[c] = static_cast<float>(tap) + kTapMargin;
        }
        is_first = false;
      });
      for (int64_t c = 0; c < channels; ++c) maxima[c] = range.Clamp(maxima[c]);
    });
  });
}

void Unpool(const ops::Window2d& window, const Buffers& buffers) {
  const ops::WindowAxis& y = window.y;
  const ops::WindowAxis& x = window.x;
  const int64_t channels = window.output_channels;
  const auto area = static_cast<double>(y.filter * x.filter);
  auto* output = buffers.out<float>();
  std::fill_n(output, window.batch * y.output * x.output * channels, 0.0F);
  for (int64_t pixel = 0; pixel < window.batch * y.input * x.input; ++pixel) {
    const int64_t batch = pixel / x.input / y.input;
    const int64_t top = y.origin(pixel / x.input % y.input);
    const int64_t left = x.origin(pixel % x.input);
    for (int64_t c = 0; c < channels; ++c) {
      const float tap = buffers.in<float>(1)[pixel * channels + c];
      if (!(tap >= 0 && tap < area)) continue;
      const int64_t row = top + static_cast<int64_t>(tap) / x.filter;
      const int64_t column = left + static_cast<int64_t>(tap) % x.filter;
      if (row < 0 || row >= y.output || column < 0 || column >= x.output) continue;
      output[((batch * y.output + row) * x.output + column) * channels + c] = buffers.in<float>()[pixel * channels + c];
    }
  }
}

Result<Kernel> PrepareUnpool(const NodeView& node) {
  return MakeKernel([window = ops::UnpoolWindow(node)](const Buffers& buffers) { Unpool(window, buffers); });
}

}  // namespace

ALLOT_OPERATOR("MaxPoolingWithArgmax2D", {ops::MaxPoolWithArgmax(), kFloat, PreparePool});
ALLOT_OPERATOR("MaxUnpooling2D", {ops::MaxUnpool(), kFloat, PrepareUnpool});

}  // namespace allot::kernels
