// One-operator models that together cover the operators that delegates take, in every precision.
#pragma once

#include <string>
#include <vector>

#include "allot/model.h"

namespace allot::test {

struct OperatorCase {
  std::string name;
  Model model;
};

// The cases whose activations have this type: float32, a code type, or int32. Sizes straddle vector widths.
std::vector<OperatorCase> OperatorCases(DataType type);

}  // namespace allot::test
