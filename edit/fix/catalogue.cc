#include "edit/fix/catalogue.h"

namespace allot::edit {

// In the order in which they are tried. One that makes work for another comes before it.
const std::vector<Rewrite>& Catalogue() {
  static const std::vector<Rewrite> rewrites = {
      LowRank(),       TransposeParts(), SoftmaxBeta(),      OneQuantization(), DepthMultiplier(), ChannelPadding(),
      PoolSteps(),     MeanSteps(),      StrideSteps(),      ResizeSteps(),     LeakyRelu(),       Division(),
      Subtraction(),   Broadcast(),      ConstantGather(),   FlatGather(),      ElementGather(),   OneHotGather(),
      IntegerKernel(), LookupTable(),    FloatTailRewrite(), SeparateScales(),
  };
  return rewrites;
}

}  // namespace allot::edit
