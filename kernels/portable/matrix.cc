#include "core/ops/matrix.h"

#include "kernels/portable/families.h"
#include "kernels/portable/weighted.h"

namespace allot::kernels {
namespace {

Result<Kernel> PrepareFullyConnected(const NodeView& node) {
  const int64_t units = node.input(1).shape[0];
  const int64_t depth = node.input(1).shape[1];
  const int64_t count = node.output().element_count();
  return ForArithmetic(node, node.attrs<ops::FullyConnectedAttrs>().activation, [=]<typename A>(A arithmetic) {
    return MakeKernel([=](const Buffers& buffers) {
      const auto* input = buffers.in<typename A::Value>(0);
      const auto* weights = buffers.in<typename A::Weight>(1);
      const auto* bias = buffers.in<typename A::Sum>(2);
      auto* output = buffers.out<typename A::Value>();
      buffers.parallel_for(count, depth, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const int64_t unit = i % units;
          const auto sum = arithmetic.Dot(input + i / units * depth, weights + unit * depth, depth);
          output[i] = arithmetic.Finish(bias ? Plus(sum, bias[unit]) : sum, unit);
        }
      });
    });
  });
}

}  // namespace

void AddMatrixOperators(Registry& registry) {
  registry.Add({ops::FullyConnected(), kFloat | kQuantized, PrepareFullyConnected});
}

}  // namespace allot::kernels
