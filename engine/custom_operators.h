#pragma once

#include <span>

#include "allot/custom_operator.h"
#include "core/operator.h"

namespace allot {

// Makes each an ordinary entry of the registry.
Status AddCustomOperators(std::span<const CustomOperator> operators, Registry& registry);

}  // namespace allot
