#include "kernels/portable/kernels.h"

#include "core/error.h"
#include "kernels/portable/float_fallback.h"

namespace allot::kernels {

PrecisionSet ThroughFloat(const Operator& op) {
  if (!op.prepare || !op.precisions.contains(Precision::kFloat32)) return {};
  const PrecisionSet hybrid = {Precision::kDynamicRange};
  return kConvertibleToFloat - op.precisions - (op.def.weights == kNoTensor ? hybrid : PrecisionSet());
}

Result<Kernel> Prepare(const NodeView& node) {
  const Operator& op = *node.node().op;
  ALLOT_REQUIRE(op.prepare, kUnsupported, "only the engine can run {}", node.type());
  if (op.precisions.contains(node.precision())) return op.prepare(node);
  ALLOT_REQUIRE(ThroughFloat(op).contains(node.precision()), kUnsupported, "there is no {} kernel for {}",
                Name(node.precision()), node.type());
  return PrepareThroughFloat(node);
}

Result<Kernel> PrepareAlone(const Graph& segment) {
  const NodeView node(segment, segment.nodes.front());
  ALLOT_ASSIGN(Kernel kernel, Prepare(node));
  ALLOT_ASSIGN(BoundKernel bound, BoundKernel::Bind(node, std::move(kernel)));
  const size_t scratch_bytes = bound.scratch_bytes();
  auto run = [bound = std::move(bound), inputs = segment.inputs, outputs = segment.outputs,
              addresses = std::vector<std::byte*>(segment.tensors.size())](const Buffers& buffers) mutable {
    for (size_t i = 0; i < inputs.size(); ++i) addresses[inputs[i]] = buffers.inputs[i];
    for (size_t i = 0; i < outputs.size(); ++i) addresses[outputs[i]] = buffers.outputs[i];
    return bound.Run(addresses, buffers.scratch, buffers.parallel_for);
  };
  return MakeKernel(std::move(run), scratch_bytes);
}

}  // namespace allot::kernels
