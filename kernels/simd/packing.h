// Laying out weights for the routines.
#pragma once

#include <functional>

#include "core/ops/activation.h"
#include "kernels/simd/copying.h"
#include "kernels/simd/kernels.h"

namespace allot::kernels::simd {

inline int32_t ZeroPointOf(const TensorInfo& tensor) {
  return IsCodeType(tensor.type) ? tensor.quantization.zero_point() : 0;
}

// From a layer's sums to its output.
struct Scaling {
  DataType type;
  Range<float> range;
  Bytes scales;  // For each channel, and beyond the last up to a whole vector.
  Bytes biases;

  // With a `fold`, the channels repeat so many times.
  static Result<Scaling> Of(const NodeView& node, ops::Activation activation, int64_t fold = 1);

  // For the block of `width` channels at `channel`.
  Results At(int64_t channel, int64_t width, std::byte* data, int64_t stride, const Routines& routines) const {
    return {type, data, stride, width > routines.lanes ? 2 : 1, width, &biases.as<float>()[channel], range};
  }
};

// Has write(results) compute a block of channels for so many pixels. If the routines cannot store that many it goes
// through `spare`, so that they need no second form.
template <typename Write>
void WriteBlock(const Results& results, int64_t pixels, const Routines& routines, std::byte* spare,
                const Write& write) {
  if (routines.can_store(results.width)) return write(results);
  Results whole = results;
  whole.data = spare;
  whole.stride = whole.width = results.vectors * routines.lanes;
  write(whole);
  const auto element = static_cast<int64_t>(ElementSize(results.type));
  CopyRows(spare, whole.stride * element, results.data, results.stride * element, pixels, results.width * element);
}

// A layer's weights as real numbers that give sums in the output's units.
class ScaledWeights {
 public:
  static Result<ScaledWeights> Of(const NodeView& node, const Scaling& scaling);

  // Some weights of one channel, `step` apart from `first` on.
  void Read(int64_t channel, int64_t first, int64_t step, int64_t count, float* to, int64_t to_step) const;

 private:
  ScaledWeights(const Tensor& tensor, Bytes values, const Scaling& scaling)
      : tensor_(tensor), values_(std::move(values)), scaling_(scaling) {}

  const Tensor& tensor_;
  Bytes values_;
  const Scaling& scaling_;
};

// The right operand of a product. Steps are in elements, and one of them is 1.
struct Matrix {
  const TensorInfo& elements;  // Their type and zero point.
  int64_t channels = 0;
  int64_t depth = 0;
  int64_t channel_step = 0;
  int64_t depth_step = 1;
};

// As [block][word][channel of the block], in the elements' own type. A word is one of them, or a pair of codes.
void PackMatrix(const Matrix& matrix, bool in_pairs, const std::byte* values, const Routines& routines,
                std::byte* packed);

// What `pack` makes of the node's weights and scales in so many zeroed bytes, or the same from the target's cache.
// `layout` names whatever else that depends on.
Result<Bytes> PackedWeights(const NodeView& node, const Scaling& scaling, std::string_view layout, size_t bytes,
                            const Target& target, const std::function<Status(std::byte*)>& pack);

}  // namespace allot::kernels::simd
