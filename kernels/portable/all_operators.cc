// In a file of its own, so that a program which picks its operators refers to no others.
#include "kernels/portable/kernels.h"

namespace allot {

OperatorSet OperatorSet::All() {
  return Of<
#include "core/operator_names.inc"
      >();
}

std::shared_ptr<Registry> kernels::FullRegistry() { return std::make_shared<Registry>(OperatorSet::All()); }

}  // namespace allot
