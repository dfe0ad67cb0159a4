#include "kernels/portable/kernels.h"

#include "core/error.h"
#include "kernels/portable/families.h"
#include "kernels/portable/float_fallback.h"

namespace allot::kernels {

std::shared_ptr<const Registry> FullRegistry() {
  auto registry = std::make_shared<Registry>();
  for (const auto add :
       {AddBinaryOperators,    AddConversionOperators, AddConvolutionOperators,   AddDensifyOperator,
        AddDetectionOperators, AddGatherOperators,     AddLogicOperators,         AddLookupOperators,
        AddMatrixOperators,    AddMovementOperators,   AddNormalizationOperators, AddPoolingOperators,
        AddRandomOperators,    AddRankingOperators,    AddRecurrentOperators,     AddReductionOperators,
        AddResizeOperators,    AddStablehloOperators,  AddSvdfOperator,           AddUnaryOperators}) {
    add(*registry);
  }
  return registry;
}

PrecisionSet ThroughFloat(const Operator& op) {
  if (!op.precisions.contains(Precision::kFloat32)) return {};
  const PrecisionSet hybrid = {Precision::kDynamicRange};
  return kConvertibleToFloat - op.precisions - (op.def.weights == kNoTensor ? hybrid : PrecisionSet());
}

Result<Kernel> Prepare(const NodeView& node) {
  const Operator& op = *node.node().op;
  if (op.precisions.contains(node.precision())) return op.prepare(node);
  ALLOT_REQUIRE(ThroughFloat(op).contains(node.precision()), kUnsupported, "there is no {} kernel for {}",
                Name(node.precision()), node.type());
  return PrepareThroughFloat(node);
}

}  // namespace allot::kernels
