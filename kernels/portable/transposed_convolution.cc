#include "core/ops/transposed_convolution.h"

#include "kernels/portable/operators.h"
#include "kernels/portable/weighted.h"

namespace allot::kernels {
namespace {

// The input positions whose patches cover an output position are [first, end).
struct Sources {
  int64_t first;
  int64_t end;

  Sources(const ops::WindowAxis& axis, int64_t position)
      : first(std::max<int64_t>(0, (position + axis.pad_before - axis.filter + axis.stride) / axis.stride)),
        end(std::min(axis.input, (position + axis.pad_before) / axis.stride + 1)) {}
};

// Each output gathers its terms, so no sums are kept and threads share nothing.
template <typename Arithmetic>
void ConvolveTransposed(const Arithmetic& arithmetic, const ops::Window2d& window, ops::LayerInputs inputs,
                        const Buffers& buffers) {
  using Sum = typename Arithmetic::Sum;
  const auto* input = buffers.in<typename Arithmetic::Value>(inputs.data);
  const auto* filter = buffers.in<typename Arithmetic::Weight>(1);
  const auto* bias = buffers.in<Sum>(inputs.bias);
  auto* output = buffers.out<typename Arithmetic::Value>();
  const ops::WindowAxis& y = window.y;
  const ops::WindowAxis& x = window.x;
  const int64_t depth = window.input_channels;
  const int64_t channels = window.output_channels;
  const int64_t filter_size = y.filter * x.filter * depth;

  const auto gather = [&](int64_t pixel) {
    const int64_t out_x = pixel % x.output;
    const int64_t out_y = pixel / x.output % y.output;
    const auto* picture = input + pixel / x.output / y.output * y.input * x.input * depth;
    const Sources rows(y, out_y);
    const Sources columns(x, out_x);
    for (int64_t channel = 0; channel < channels; ++channel) {
      Sum sum = bias ? bias[channel] : 0;
      for (int64_t row = rows.first; row < rows.end; ++row) {
        for (int64_t column = columns.first; column < columns.end; ++column) {
          const int64_t tap = (out_y - y.origin(row)) * x.filter + out_x - x.origin(column);
          sum = Plus(sum, arithmetic.Dot(picture + (row * x.input + column) * depth,
                                         filter + channel * filter_size + tap * depth, depth));
        }
      }
      output[pixel * channels + channel] = arithmetic.Finish(sum, channel);
    }
  };
  const int64_t cost = filter_size * channels / (y.stride * x.stride) + channels;
  buffers.parallel_for(window.batch * y.output * x.output, cost, [&](int64_t begin, int64_t end) {
    for (int64_t pixel = begin; pixel < end; ++pixel) gather(pixel);
  });
}

Result<Kernel> PrepareTransposed(const NodeView& node) {
  return ForArithmetic(node, node.attrs<ops::ConvAttrs>().activation, [&](const auto& arithmetic) {
    return MakeKernel([arithmetic, window = ops::TransposedWindow(node), inputs = ops::LayerInputs::Of(node)](
                          const Buffers& buffers) { ConvolveTransposed(arithmetic, window, inputs, buffers); });
  });
}

}  // namespace

ALLOT_OPERATOR("TRANSPOSE_CONV", {ops::TransposeConv(), kFloat | kQuantized, PrepareTransposed});
ALLOT_OPERATOR("Convolution2DTransposeBias", {ops::TransposeConvWithBias(), kFloat | kQuantized, PrepareTransposed});

}  // namespace allot::kernels
