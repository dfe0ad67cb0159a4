// Operators without a kernel: the engine runs them itself, on its subgraphs and resources.
#include "core/ops/control_flow.h"
#include "core/ops/resources.h"
#include "kernels/portable/families.h"

namespace allot::kernels {

void AddEngineOperators(Registry& registry) {
  constexpr PrecisionSet kAnyType = kMovable | PrecisionSet{Precision::kHandle};
  constexpr PrecisionSet kHandles = {Precision::kHandle, Precision::kInt32};
  constexpr PrecisionSet kKeys = {Precision::kInt64, Precision::kString};
  for (const OpDef& def : {ops::If(), ops::Case(), ops::While(), ops::CallOnce(), ops::Composite()})
    registry.Add({def, kAnyType});
  registry.Add({ops::VarHandle(), kHandles});
  registry.Add({ops::ReadVariable(), kFixedSize});
  registry.Add({ops::AssignVariable(), kFixedSize});
  registry.Add({ops::HashTable(), kHandles});
  registry.Add({ops::HashTableImport(), kKeys});
  registry.Add({ops::HashTableFind(), kKeys});
  registry.Add({ops::HashTableSize(), {Precision::kInt64}});
  registry.Add({ops::SkipGram(), {Precision::kString}});
}

}  // namespace allot::kernels
