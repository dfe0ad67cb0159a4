#include "core/ops/interleaving.h"

#include "kernels/portable/movement.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {

ALLOT_OPERATOR("SPACE_TO_BATCH_ND", {ops::SpaceToBatch(), kFixedSize, PrepareMovement});
ALLOT_OPERATOR("BATCH_TO_SPACE_ND", {ops::BatchToSpace(), kFixedSize, PrepareMovement});
ALLOT_OPERATOR("DILATE", {ops::Dilate(), kFixedSize, PrepareMovement});

}  // namespace allot::kernels
