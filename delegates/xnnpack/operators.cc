#include "delegates/xnnpack/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/rules.h"

namespace allot::xnnpack {
namespace {

Rule NormalScales() {
  return {"scale.positive", "every scale must be a positive, normal number", "quantize the model again",
          [](const NodeView& node) -> Violation {
            for (int i = -node.output_count(); i < node.input_count(); ++i) {
              if (i >= 0 && !node.has_input(i)) continue;
              const Tensor& tensor = i < 0 ? node.output(-1 - i) : node.input(i);
              if (ElementSize(tensor.type) != 1) continue;
              for (const float scale : tensor.quantization.scales) {
                if (!std::isnormal(scale)) return fmt::format("one is {:g}", scale);
              }
            }
            return {};
          }};
}

}  // namespace

std::vector<OperatorRow> OperatorRows() {
  std::vector<OperatorRow> rows;
  for (const auto family : {LayerRows, ElementwiseRows, MovementRows})
    std::ranges::move(family(), std::back_inserter(rows));
  return rows;
}

std::vector<Rule> CommonRules() {
  return {rules::MaxRank(XNN_MAX_TENSOR_DIMS), rules::NoEmptyTensor(), NormalScales()};
}

Rule ScaleRatio(std::string_view what, int lowest, int highest, std::vector<double> (*ratios)(const NodeView&)) {
  return {"scale.ratio", fmt::format("{} must be from 2^{} to below 2^{}", what, lowest, highest),
          "calibrate the model on data that gives these tensors comparable ranges",
          [=](const NodeView& node) -> Violation {
            if (!kQuantized8.contains(node.precision())) return {};
            for (const double ratio : ratios(node)) {
              if (!(ratio >= std::ldexp(1, lowest) && ratio < std::ldexp(1, highest)))
                return fmt::format("is {:g}", ratio);
            }
            return {};
          }};
}

}  // namespace allot::xnnpack
