// One function for each file in rewrites/.
#pragma once

#include "edit/fix/rewrite.h"

namespace allot::edit {

Rewrite Broadcast();
Rewrite ChannelPadding();
Rewrite ConstantGather();
Rewrite DepthMultiplier();
Rewrite Division();
Rewrite ElementGather();
Rewrite FlatGather();
Rewrite FloatTailRewrite();
Rewrite IntegerKernel();
Rewrite LeakyRelu();
Rewrite LookupTable();
Rewrite LowRank();
Rewrite MeanSteps();
Rewrite OneHotGather();
Rewrite OneQuantization();
Rewrite PoolSteps();
Rewrite ResizeSteps();
Rewrite SeparateScales();
Rewrite SoftmaxBeta();
Rewrite StrideSteps();
Rewrite Subtraction();
Rewrite TransposeParts();

}  // namespace allot::edit
