// Each family's source file pairs its operators' definitions with their kernels.
#pragma once

#include "core/operator.h"

namespace allot::kernels {

void AddBinaryOperators(Registry& registry);
void AddConversionOperators(Registry& registry);
void AddConvolutionOperators(Registry& registry);
void AddDensifyOperator(Registry& registry);
void AddDetectionOperators(Registry& registry);
void AddGatherOperators(Registry& registry);
void AddLogicOperators(Registry& registry);
void AddLookupOperators(Registry& registry);
void AddMatrixOperators(Registry& registry);
void AddMovementOperators(Registry& registry);
void AddNormalizationOperators(Registry& registry);
void AddPoolingOperators(Registry& registry);
void AddRandomOperators(Registry& registry);
void AddRankingOperators(Registry& registry);
void AddRecurrentOperators(Registry& registry);
void AddReductionOperators(Registry& registry);
void AddResizeOperators(Registry& registry);
void AddStablehloOperators(Registry& registry);  // After AddMovementOperators.
void AddSvdfOperator(Registry& registry);
void AddUnaryOperators(Registry& registry);

}  // namespace allot::kernels
