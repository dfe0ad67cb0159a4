#include "core/ops/densify.h"

#include <algorithm>

#include "kernels/portable/operators.h"

namespace allot::kernels {

ALLOT_OPERATOR("DENSIFY", {ops::Densify(), kFixedSize, [](const NodeView& node) -> Result<Kernel> {
                             return MakeKernel([bytes = node.output().byte_size()](const Buffers& buffers) {
                               std::copy_n(buffers.inputs[0], bytes, buffers.outputs[0]);
                             });
                           }});

}  // namespace allot::kernels
