#include "core/ops/normalization.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/quantization.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/weighted.h"

namespace allot::kernels {
namespace {

// Calls normalize(input row, output row) for each row along the last axis.
template <typename In, typename Out, typename Normalize>
Kernel RowByRow(const NodeView& node, Normalize normalize) {
  const int64_t depth = node.input().shape.back();
  const int64_t rows = depth == 0 ? 0 : node.input().element_count() / depth;
  return MakeKernel([=](const Buffers& buffers) {
    buffers.parallel_for(rows, 16 * depth, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        normalize(std::span(buffers.in<In>() + row * depth, depth), buffers.out<Out>() + row * depth);
      }
    });
  });
}

Kernel FloatSoftmax(const NodeView& node, float beta) {
  return RowByRow<float, float>(node, [beta](std::span<const float> logits, float* output) {
    const float largest = std::ranges::max(logits);
    float sum = 0;
    for (size_t i = 0; i < logits.size(); ++i) sum += output[i] = std::exp((logits[i] - largest) * beta);
    for (size_t i = 0; i < logits.size(); ++i) output[i] /= sum;
  });
}

// An 8-bit code lies at most 255 below the largest of its row, so the exponentials come from a table.
template <typename In, typename Out>
Kernel IntegerSoftmax(const NodeView& node, float beta) {
  std::vector<int64_t> exponentials(256);  // Times 2^30. An array's copies would fill a microcontroller's stack.
  for (int below = 0; below < 256; ++below) {
    exponentials[below] = std::llround(0x1p30 * std::exp(-double{beta} * node.input().quantization.scale() * below));
  }
  const Quantizer out(node.output());
  const int64_t codes_in_one = std::llround(std::min(0x1p12 / out.scale, 0x1p31));  // Times 2^12.

  return RowByRow<In, Out>(node, [=](std::span<const In> logits, Out* output) {
    const In largest = std::ranges::max(logits);
    int64_t sum = 0;
    for (const In logit : logits) sum += exponentials[largest - logit];
    for (const In logit : logits) {
      const auto steps = static_cast<int32_t>((exponentials[largest - logit] * codes_in_one / sum + (1 << 11)) >> 12);
      *output++ = static_cast<Out>(out.codes.Clamp(steps + out.zero_point));
    }
  });
}

Result<Kernel> PrepareSoftmax(const NodeView& node) {
  const float beta = node.attrs<ops::SoftmaxAttrs>().beta;
  if (node.input().type == DataType::kFloat32) return FloatSoftmax(node, beta);
  return ForType<int8_t, uint8_t>(node.input().type, [&]<typename T>(T) {
    return node.output().type == DataType::kInt16 ? IntegerSoftmax<T, int16_t>(node, beta)
                                                  : IntegerSoftmax<T, T>(node, beta);
  });
}

Result<Kernel> PrepareLogSoftmax(const NodeView& node) {
  return RowByRow<float, float>(node, [](std::span<const float> logits, float* output) {
    const float largest = std::ranges::max(logits);
    float sum = 0;
    for (const float logit : logits) sum += std::exp(logit - largest);
    const float log_sum = std::log(sum);
    for (const float logit : logits) *output++ = logit - largest - log_sum;
  });
}

float SumOfSquares(std::span<const float> values) {
  return FloatArithmetic::Dot(values.data(), values.data(), std::ssize(values));
}

Result<Kernel> PrepareL2Normalization(const NodeView& node) {
  return RowByRow<float, float>(node, [](std::span<const float> values, float* output) {
    constexpr float kShortest = 1e-6F;  // Keeps a row of zeros finite.
    const float length = std::max(std::sqrt(SumOfSquares(values)), kShortest);
    for (const float value : values) *output++ = value / length;
  });
}

Result<Kernel> PrepareLocalResponse(const NodeView& node) {
  const auto& attrs = node.attrs<ops::LocalResponseAttrs>();
  return RowByRow<float, float>(node, [attrs](std::span<const float> values, float* output) {
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      const int64_t first = std::max<int64_t>(i - attrs.radius, 0);
      const int64_t end = std::min<int64_t>(i + attrs.radius + 1, std::ssize(values));
      const float energy = SumOfSquares(values.subspan(first, end - first));
      output[i] = values[i] * std::pow(attrs.bias + attrs.alpha * energy, -attrs.beta);
    }
  });
}

}  // namespace

ALLOT_OPERATOR("SOFTMAX", {ops::Softmax(), kFloat | kQuantized8, PrepareSoftmax});
ALLOT_OPERATOR("LOG_SOFTMAX", {ops::LogSoftmax(), kFloat, PrepareLogSoftmax});
ALLOT_OPERATOR("L2_NORMALIZATION", {ops::L2Normalization(), kFloat, PrepareL2Normalization});
ALLOT_OPERATOR("LOCAL_RESPONSE_NORMALIZATION", {ops::LocalResponseNormalization(), kFloat, PrepareLocalResponse});

}  // namespace allot::kernels
