// Each family's source file pairs its operators' definitions with their kernels.
#pragma once

#include "core/operator.h"

namespace allot::kernels {

void AddArgmaxPoolingOperators(Registry& registry);
void AddBinaryOperators(Registry& registry);
void AddBitwiseOperators(Registry& registry);
void AddCastOperators(Registry& registry);
void AddConversionOperators(Registry& registry);
void AddConvolution3dOperators(Registry& registry);
void AddConvolutionOperators(Registry& registry);
void AddDensifyOperator(Registry& registry);
void AddDetectionOperators(Registry& registry);
void AddDetectionTailOperators(Registry& registry);
void AddEngineOperators(Registry& registry);
void AddGatherOperators(Registry& registry);
void AddGenerationOperators(Registry& registry);
void AddInterleavingOperators(Registry& registry);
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
void AddScatterOperators(Registry& registry);
void AddSearchingOperators(Registry& registry);
void AddSpectralOperators(Registry& registry);
void AddStablehloOperators(Registry& registry);
void AddSvdfOperator(Registry& registry);
void AddTransposedConvolutionOperators(Registry& registry);
void AddUnaryOperators(Registry& registry);
void AddUpdatingOperators(Registry& registry);

}  // namespace allot::kernels
