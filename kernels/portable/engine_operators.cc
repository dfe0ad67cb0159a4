// Operators without a kernel: the engine runs them itself, on its subgraphs and resources.
#include "core/ops/control_flow.h"
#include "core/ops/resources.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {

constexpr PrecisionSet kAnyType = kMovable | PrecisionSet{Precision::kHandle};
constexpr PrecisionSet kHandles = {Precision::kHandle, Precision::kInt32};
constexpr PrecisionSet kKeys = {Precision::kInt64, Precision::kString};
ALLOT_OPERATOR("IF", {ops::If(), kAnyType});
ALLOT_OPERATOR("STABLEHLO_CASE", {ops::Case(), kAnyType});
ALLOT_OPERATOR("WHILE", {ops::While(), kAnyType});
ALLOT_OPERATOR("CALL_ONCE", {ops::CallOnce(), kAnyType});
ALLOT_OPERATOR("STABLEHLO_COMPOSITE", {ops::Composite(), kAnyType});
ALLOT_OPERATOR("VAR_HANDLE", {ops::VarHandle(), kHandles});
ALLOT_OPERATOR("READ_VARIABLE", {ops::ReadVariable(), kFixedSize});
ALLOT_OPERATOR("ASSIGN_VARIABLE", {ops::AssignVariable(), kFixedSize});
ALLOT_OPERATOR("HASHTABLE", {ops::HashTable(), kHandles});
ALLOT_OPERATOR("HASHTABLE_IMPORT", {ops::HashTableImport(), kKeys});
ALLOT_OPERATOR("HASHTABLE_FIND", {ops::HashTableFind(), kKeys});
ALLOT_OPERATOR("HASHTABLE_SIZE", {ops::HashTableSize(), {Precision::kInt64}});
ALLOT_OPERATOR("SKIP_GRAM", {ops::SkipGram(), {Precision::kString}});

}  // namespace allot::kernels
