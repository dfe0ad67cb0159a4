#include "core/ops/pooling.h"

#include "delegates/opencl/ops/lowerings.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kFile = {
    "pooling.cl",
#include "delegates/opencl/ops/pooling.cl.inc"
};

}  // namespace

Result<Launches> LowerPool(const NodeView& node, const char* kernel) {
  const Tensor& output = node.output();
  return Launches{{{kFile, output.type},
                   kernel,
                   ElementCount(output.shape, 0, 3) * VectorCount(output.shape[3]),
                   {Input(node), Output(node), Value(ToWindow(ops::PoolWindow(node))),
                    Value(ToBounds(node.attrs<ops::PoolAttrs>().activation, output))}}};
}

}  // namespace allot::opencl
