#include "delegates/opencl/rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/quantization.h"
#include "core/rules.h"

namespace allot::opencl {
namespace {

// So many 8-bit codes add up within an int.
constexpr int64_t kMaxTerms = int64_t{1} << 23;

}  // namespace

Rule MaxElements() {
  constexpr int64_t kLimit = int64_t{1} << 30;
  return {"tensor.size", fmt::format("a tensor may have at most {} elements", kLimit), "run smaller batches",
          [](const NodeView& node) -> Violation {
            int64_t most = 0;
            for (int i = 0; i < node.input_count(); ++i) {
              if (node.has_input(i)) most = std::max(most, node.input(i).element_count());
            }
            for (int i = 0; i < node.output_count(); ++i) most = std::max(most, node.output(i).element_count());
            if (most <= kLimit) return {};
            return fmt::format("one has {}", most);
          }};
}

Rule MaxWindow(ops::Window2d (*window_of)(const NodeView&)) {
  return {"window.max", fmt::format("the filter may span at most {} pixels", kMaxTerms),
          "use a smaller filter or dilation", [window_of](const NodeView& node) -> Violation {
            const ops::Window2d window = window_of(node);
            if (window.y.span() <= kMaxTerms / window.x.span()) return {};
            return fmt::format("spans {}x{}", window.y.span(), window.x.span());
          }};
}

Rule MaxSummedCodes() {
  return {"reduce.terms", fmt::format("a quantized sum may have at most {} terms", kMaxTerms), "reduce in two steps",
          [](const NodeView& node) -> Violation {
            const int64_t terms = node.input().element_count() / std::max<int64_t>(node.output().element_count(), 1);
            if (!IsCodeType(node.input().type) || terms <= kMaxTerms) return {};
            return fmt::format("has {}", terms);
          }};
}

Rule PerTensorQuantization() {
  return {"quantization.per_tensor", "a tensor must have one scale", "quantize activations per tensor",
          [](const NodeView& node) -> Violation {
            for (const Tensor* tensor : {&node.input(), &node.output()}) {
              if (tensor->quantization.per_axis()) return fmt::format("has {}", tensor->quantization.scales.size());
            }
            return {};
          }};
}

Rule EightBitCodes() {
  return {"quantization.8bit", "quantized tensors must have 8 bits", "quantize the model to int8",
          [](const NodeView& node) -> Violation {
            if (node.input().type == DataType::kInt16) return "the input is int16";
            if (node.input().type == DataType::kInt32) return "the input is int32";
            if (node.output().type == DataType::kInt16) return "the output is int16";
            return {};
          }};
}

Rule NoWideRequantization() {
  Rule rule = rules::SameQuantization();
  rule.exemption = "the codes have 8 bits";
  rule.check = [check = std::move(rule.check)](const NodeView& node) {
    return node.output().type == DataType::kInt16 ? check(node) : Violation();
  };
  return rule;
}

}  // namespace allot::opencl
