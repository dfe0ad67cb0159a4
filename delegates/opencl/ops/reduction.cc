#include "core/ops/reduction.h"

#include "core/ops/normalization.h"
#include "delegates/opencl/ops/lowerings.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kFile = {
    "reduction.cl",
#include "delegates/opencl/ops/reduction.cl.inc"
};

}  // namespace

Result<Launches> LowerReduction(const NodeView& node, const char* kernel) {
  const Tensor& input = node.input();
  const Tensor& output = node.output();
  const Shape strides = Strides(input.shape);
  const Shape kept_shape = ops::KeptShape(node);
  LoopNest<1> kept;
  LoopNest<1> reduced;
  for (int axis = 0; axis < input.rank(); ++axis) {
    (kept_shape[axis] == 1 ? reduced : kept).Nest(input.shape[axis], {strides[axis]});
  }
  return Launches{{{kFile, input.type},
                   kernel,
                   kept.element_count(),
                   {Input(node), Output(node), Value(ToWalk(kept)), Value(ToWalk(reduced)),
                    Value(static_cast<int>(reduced.element_count())), Value(ToAffine(input)), Value(ToAffine(output)),
                    Value(ToBounds(ops::Activation::kNone, output))}}};
}

Result<Launches> LowerSoftmax(const NodeView& node) {
  const Tensor& input = node.input();
  const Tensor& output = node.output();
  const int64_t length = input.shape.back();
  const float gain = node.attrs<ops::SoftmaxAttrs>().beta * ToAffine(input).scale;
  return Launches{{{kFile, input.type},
                   "softmax",
                   input.element_count() / length,
                   {Input(node), Output(node), Value(static_cast<int>(length)), Value(gain), Value(ToAffine(output)),
                    Value(ToBounds(ops::Activation::kNone, output))}}};
}

}  // namespace allot::opencl
