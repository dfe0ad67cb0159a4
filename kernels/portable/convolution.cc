#include "core/ops/convolution.h"

#include "kernels/portable/operators.h"
#include "kernels/portable/weighted.h"
#include "kernels/portable/windows.h"

namespace allot::kernels {
namespace {

template <typename Arithmetic>
void Convolve(const Arithmetic& arithmetic, const ops::Window2d& window, int64_t groups, const Buffers& buffers) {
  using Sum = typename Arithmetic::Sum;
  const auto* input = buffers.in<typename Arithmetic::Value>(0);
  const auto* filter = buffers.in<typename Arithmetic::Weight>(1);
  const auto* bias = buffers.in<Sum>(2);
  auto* output = buffers.out<typename Arithmetic::Value>();
  const int64_t depth = window.input_channels / groups;
  const int64_t group_outputs = window.output_channels / groups;
  const int64_t filter_size = window.y.filter * window.x.filter * depth;
  const bool rows_are_contiguous = groups == 1 && window.x.dilation == 1;

  ForEachPatch(window, buffers.parallel_for, filter_size * window.output_channels, [&](const Patch& patch) {
    const int64_t run = rows_are_contiguous ? patch.end_x - patch.first_x : 1;  // Taps in one dot product.
    for (int64_t group = 0, channel = 0; group < groups; ++group) {
      for (; channel < (group + 1) * group_outputs; ++channel) {
        Sum sum = bias ? bias[channel] : 0;
        for (int64_t y = patch.first_y; y < patch.end_y; ++y) {
          for (int64_t x = patch.first_x; x < patch.end_x; x += run) {
            const auto* values = input + InputPixel(window, patch, y, x) * window.input_channels + group * depth;
            const auto* weights = filter + channel * filter_size + (y * window.x.filter + x) * depth;
            sum = Plus(sum, arithmetic.Dot(values, weights, run * depth));
          }
        }
        output[patch.pixel * window.output_channels + channel] = arithmetic.Finish(sum, channel);
      }
    }
  });
}

template <typename Arithmetic>
void ConvolveDepthwise(const Arithmetic& arithmetic, const ops::Window2d& window, const Buffers& buffers) {
  using Sum = typename Arithmetic::Sum;
  const auto* input = buffers.in<typename Arithmetic::Value>(0);
  const auto* filter = buffers.in<typename Arithmetic::Weight>(1);
  const auto* bias = buffers.in<Sum>(2);
  auto* output = buffers.out<typename Arithmetic::Value>();
  const int64_t channels = window.output_channels;
  const int64_t multiplier = channels / window.input_channels;

  ForEachPatch(window, buffers.parallel_for, window.y.filter * window.x.filter * channels, [&](const Patch& patch) {
    for (int64_t first = 0; first < channels; first += kChannelBlock) {
      const int64_t count = std::min(kChannelBlock, channels - first);
      std::array<Sum, kChannelBlock> sums{};
      if (bias) std::copy_n(bias + first, count, sums.begin());
      ForEachTap(window, patch, [&](int64_t pixel, int64_t tap) {
        const auto* values = input + pixel * window.input_channels;
        const auto* weights = filter + tap * channels + first;
        if (multiplier == 1) {  // Apart, so that it becomes vector code.
          for (int64_t i = 0; i < count; ++i)
            sums[i] = Plus(sums[i], arithmetic.Product(values[first + i], weights[i]));
        } else {
          for (int64_t i = 0; i < count; ++i) {
            sums[i] = Plus(sums[i], arithmetic.Product(values[(first + i) / multiplier], weights[i]));
          }
        }
      });
      for (int64_t i = 0; i < count; ++i)
        output[patch.pixel * channels + first + i] = arithmetic.Finish(sums[i], first + i);
    }
  });
}

Result<Kernel> PrepareConv(const NodeView& node) {
  return ForArithmetic(node, node.attrs<ops::ConvAttrs>().activation, [&](const auto& arithmetic) {
    return MakeKernel([arithmetic, window = ops::ConvWindow(node), groups = ops::ConvGroups(node)](
                          const Buffers& buffers) { Convolve(arithmetic, window, groups, buffers); });
  });
}

Result<Kernel> PrepareDepthwise(const NodeView& node) {
  return ForArithmetic(node, node.attrs<ops::ConvAttrs>().activation, [&](const auto& arithmetic) {
    return MakeKernel([arithmetic, window = ops::DepthwiseWindow(node)](const Buffers& buffers) {
      ConvolveDepthwise(arithmetic, window, buffers);
    });
  });
}

}  // namespace

ALLOT_OPERATOR("CONV_2D", {ops::Conv2d(), kFloat | kQuantized, PrepareConv});
ALLOT_OPERATOR("DEPTHWISE_CONV_2D", {ops::DepthwiseConv2d(), kFloat | kQuantized, PrepareDepthwise});

}  // namespace allot::kernels
