#include "core/ops/reduction.h"

#include "core/ops/normalization.h"
#include "delegates/opencl/ops/lowerings.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kFile = {
    "reduction.cl",
#include "delegates/opencl/ops/reduction.cl.inc"
};

// Launches a reduction, with `parameters` after those that all take.
template <typename... Parameters>
Launches Reduce(const NodeView& node, const char* kernel, Parameters... parameters) {
  const Tensor& input = node.input();
  const Shape strides = Strides(input.shape);
  const Shape kept_shape = ops::KeptShape(node);
  LoopNest<1> kept;
  LoopNest<1> reduced;
  for (int axis = 0; axis < input.rank(); ++axis) {
    (kept_shape[axis] == 1 ? reduced : kept).Nest(input.shape[axis], {strides[axis]});
  }
  return {{{kFile, input.type},
           kernel,
           kept.element_count(),
           {Input(node), Output(node), Value(ToWalk(kept)), Value(ToWalk(reduced)),
            Value(static_cast<int>(reduced.element_count())), Value(parameters)...}}};
}

Launches SumAndDivide(const NodeView& node, int64_t divisor) {
  if (node.input().type == DataType::kFloat32) return Reduce(node, "reduce_sum", static_cast<float>(divisor));
  const Affine from = ToAffine(node.input());
  const Affine to = ToAffine(node.output());
  const auto multiplier = kernels::Multiplier::From(double{from.scale} / to.scale / static_cast<double>(divisor));
  return Reduce(node, "reduce_sum", from.zero_point, ToRescaling(multiplier, to.zero_point),
                ToBounds(ops::Activation::kNone, node.output()));
}

}  // namespace

Result<Launches> LowerSum(const NodeView& node) { return SumAndDivide(node, 1); }

Result<Launches> LowerMean(const NodeView& node) {
  return SumAndDivide(node, node.input().element_count() / node.output().element_count());
}

Result<Launches> LowerReduceMax(const NodeView& node) { return Reduce(node, "reduce_extreme", 1.0F); }

Result<Launches> LowerReduceMin(const NodeView& node) { return Reduce(node, "reduce_extreme", -1.0F); }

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
