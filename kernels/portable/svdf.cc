#include "core/ops/svdf.h"

#include "kernels/portable/float_fallback.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/recurrent.h"
#include "kernels/portable/weighted.h"

namespace allot::kernels {
namespace {

struct FloatFilters {
  using Value = float;
  using Memory = float;
  using Sum = float;

  ops::Activation activation;

  static float Feature(const float* input, const float* weights, int64_t depth) {
    return FloatArithmetic::Dot(input, weights, depth);
  }
  float Finish(float sum) const { return Activate(activation, sum); }
};

struct IntegerFilters {
  using Value = int8_t;
  using Memory = int16_t;
  using Sum = int32_t;

  int32_t input_zero_point, output_zero_point;
  Multiplier to_memory, to_output;

  explicit IntegerFilters(const NodeView& node)
      : input_zero_point(node.input().quantization.zero_point()),
        output_zero_point(node.output().quantization.zero_point()) {
    const auto scale = [&](int position) { return node.input(position).quantization.scale(); };
    to_memory = Multiplier::From(scale(0) * scale(1) / scale(4));
    to_output = Multiplier::From(scale(4) * scale(2) / node.output().quantization.scale());
  }

  int16_t Feature(const int8_t* input, const int8_t* weights, int64_t depth) const {
    int32_t sum = 0;
    for (int64_t i = 0; i < depth; ++i) sum = Plus(sum, (input[i] - input_zero_point) * weights[i]);
    return static_cast<int16_t>(CodeRange(DataType::kInt16).Clamp(to_memory.Apply(sum)));
  }
  // As in LiteRT, the ReLU is left to the output's range, which converters begin at 0.
  int8_t Finish(int32_t sum) const {
    return static_cast<int8_t>(CodeRange(DataType::kInt8).Clamp(to_output.Apply(sum) + output_zero_point));
  }
};

template <typename Filters>
Kernel MakeSvdfKernel(const NodeView& node, const Filters& filters) {
  using Value = typename Filters::Value;
  using Memory = typename Filters::Memory;
  using Sum = typename Filters::Sum;
  const int64_t rank = node.attrs<ops::SvdfAttrs>().rank;
  const int64_t depth = node.input(0).shape[1];
  const int64_t memory = node.input(2).shape[1];
  const int64_t units = node.output().shape[1];
  return MakeKernel([=, count = node.output().element_count()](const Buffers& buffers) {
    buffers.parallel_for(count, rank * (depth + memory), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const Value* input = buffers.in<Value>(0) + i / units * depth;
        Sum sum = buffers.in<Sum>(3) ? buffers.in<Sum>(3)[i % units] : 0;
        for (int64_t k = 0; k < rank; ++k) {
          const int64_t filter = i % units * rank + k;
          Memory* history = State<Memory>(buffers, 4) + (i * rank + k) * memory;  // Oldest first.
          std::copy(history + 1, history + memory, history);
          history[memory - 1] = filters.Feature(input, buffers.in<Value>(1) + filter * depth, depth);
          const Memory* weights = buffers.in<Memory>(2) + filter * memory;
          for (int64_t step = 0; step < memory; ++step) sum = Plus<Sum>(sum, history[step] * weights[step]);
        }
        buffers.out<Value>()[i] = filters.Finish(sum);
      }
    });
  });
}

Result<Kernel> PrepareSvdf(const NodeView& node) {
  if (node.precision() == Precision::kFloat32)
    return MakeSvdfKernel(node, FloatFilters{node.attrs<ops::SvdfAttrs>().activation});
  return ops::IsIntegerSvdf(node) ? MakeSvdfKernel(node, IntegerFilters(node)) : PrepareThroughFloat(node);
}

}  // namespace

ALLOT_OPERATOR("SVDF", {ops::Svdf(), kFloat | PrecisionSet{Precision::kInt8}, PrepareSvdf});

}  // namespace allot::kernels
