#include "core/ops/densify.h"

#include <algorithm>

#include "kernels/portable/families.h"

namespace allot::kernels {

void AddDensifyOperator(Registry& registry) {
  registry.Add({ops::Densify(), kFixedSize, [](const NodeView& node) -> Result<Kernel> {
                  return MakeKernel([bytes = node.output().byte_size()](const Buffers& buffers) {
                    std::copy_n(buffers.inputs[0], bytes, buffers.outputs[0]);
                  });
                }});
}

}  // namespace allot::kernels
