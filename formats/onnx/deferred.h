// An ONNX operator whose shapes or steering inputs depend on data cannot be lowered at import. It stays one dynamic
// node, which is lowered when the engine knows them, and then runs its parts on the portable kernels.
#pragma once

#include "formats/onnx/lowering.h"

namespace allot::onnx {

// Adds such a form of every lowering, named "onnx::TYPE".
void AddDeferredOperators(Registry& registry);

bool MustWait(const Lowering& lowering, const Call& call);
Values Defer(const Lowering& lowering, const Call& call);

}  // namespace allot::onnx
