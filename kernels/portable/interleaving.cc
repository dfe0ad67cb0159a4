#include "core/ops/interleaving.h"

#include "kernels/portable/families.h"
#include "kernels/portable/movement.h"

namespace allot::kernels {

void AddInterleavingOperators(Registry& registry) {
  for (const OpDef& def : {ops::SpaceToBatch(), ops::BatchToSpace(), ops::Dilate()}) {
    registry.Add({def, kFixedSize, PrepareMovement});
  }
}

}  // namespace allot::kernels
