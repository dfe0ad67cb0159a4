#include "core/ops/pooling.h"

#include <array>
#include <cmath>
#include <limits>

#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/windows.h"
#include "kernels/portable/wrapping.h"

namespace allot::kernels {
namespace {

// Codes are pooled as 32-bit integers.
template <typename T>
using Wide = std::conditional_t<std::is_integral_v<T>, int32_t, float>;

template <typename W>
struct Average {
  static constexpr W kStart = 0;
  static W Add(W sum, W value) { return Plus(sum, value); }
  static W Finish(W sum, int64_t count) {
    if constexpr (std::is_integral_v<W>) {
      return static_cast<W>((sum + (sum > 0 ? count : -count) / 2) / count);
    } else {
      return sum / static_cast<W>(count);
    }
  }
};

template <typename W>
struct Maximum {
  static constexpr W kStart = std::numeric_limits<W>::lowest();
  static W Add(W largest, W value) { return std::max(largest, value); }
  static W Finish(W largest, int64_t /*count*/) { return largest; }
};

template <typename W>
struct RootMeanSquare {
  static constexpr W kStart = 0;
  static W Add(W sum, W value) { return sum + value * value; }
  static W Finish(W sum, int64_t count) { return std::sqrt(sum / static_cast<W>(count)); }
};

template <typename T, typename Statistic>
void Pool(const ops::Window2d& window, Range<Wide<T>> range, const Buffers& buffers) {
  const T* input = buffers.in<T>();
  T* output = buffers.out<T>();
  const int64_t channels = window.output_channels;
  const int64_t taps = std::min(window.y.filter, window.y.input) * std::min(window.x.filter, window.x.input);
  ForEachPatch(window, buffers.parallel_for, taps * channels, [&](const Patch& patch) {
    for (int64_t first = 0; first < channels; first += kChannelBlock) {
      const int64_t count = std::min(kChannelBlock, channels - first);
      std::array<Wide<T>, kChannelBlock> partial;
      partial.fill(Statistic::kStart);
      ForEachTap(window, patch, [&](int64_t pixel, int64_t /*tap*/) {
        for (int64_t i = 0; i < count; ++i)
          partial[i] = Statistic::Add(partial[i], input[pixel * channels + first + i]);
      });
      for (int64_t i = 0; i < count; ++i) {
        output[patch.pixel * channels + first + i] =
            static_cast<T>(range.Clamp(Statistic::Finish(partial[i], patch.tap_count())));
      }
    }
  });
}

template <template <typename> class Statistic, typename... Types>
Result<Kernel> PreparePool(const NodeView& node) {
  const ops::Activation activation = node.attrs<ops::PoolAttrs>().activation;
  return ForType<Types...>(node.input().type, [&]<typename T>(T) {
    Range<Wide<T>> range;
    if constexpr (std::is_integral_v<T>) {
      range = ops::ClampCodes(activation, node.output());
    } else {
      range = ops::ClampRange(activation);
    }
    return MakeKernel([window = ops::PoolWindow(node), range](const Buffers& buffers) {
      Pool<T, Statistic<Wide<T>>>(window, range, buffers);
    });
  });
}

}  // namespace

ALLOT_OPERATOR("AVERAGE_POOL_2D",
               {ops::Pool2d(name), kFloat | kQuantized, PreparePool<Average, float, int8_t, uint8_t, int16_t>});
ALLOT_OPERATOR("MAX_POOL_2D",
               {ops::Pool2d(name), kFloat | kQuantized, PreparePool<Maximum, float, int8_t, uint8_t, int16_t>});
ALLOT_OPERATOR("L2_POOL_2D", {ops::Pool2d(name), kFloat, PreparePool<RootMeanSquare, float>});

}  // namespace allot::kernels
