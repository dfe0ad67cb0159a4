// What the delegate takes. Each operator has one row, with its rules and the code that relies on them.
#pragma once

#include <string>
#include <vector>

#include "core/support.h"
#include "delegates/xnnpack/subgraph_builder.h"

namespace allot::xnnpack {

using Definer = xnn_status (*)(SubgraphBuilder&, const NodeView&);

struct OperatorRow {
  std::string type;
  OperatorSupport support;
  Definer define;
};

inline constexpr PrecisionSet kFloatOr8Bit = kFloat | kQuantized8;

std::vector<OperatorRow> LayerRows();        // Those with weights or windows.
std::vector<OperatorRow> ElementwiseRows();  // With reductions and softmax.
std::vector<OperatorRow> MovementRows();

std::vector<OperatorRow> OperatorRows();
std::vector<Rule> CommonRules();

// XNNPACK's integer kernels hold a ratio of scales in few bits. `ratios` gives those of a quantized node, which
// must lie in [2^lowest, 2^highest).
Rule ScaleRatio(std::string_view what, int lowest, int highest, std::vector<double> (*ratios)(const NodeView&));

}  // namespace allot::xnnpack
