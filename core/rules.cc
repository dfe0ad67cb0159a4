#include "core/rules.h"

#include <fmt/core.h>

#include "core/quantization.h"

namespace allot::rules {
namespace {

template <typename Predicate>
const Tensor* FindTensor(const NodeView& node, Predicate matches) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i) && matches(node.input(i))) return &node.input(i);
  }
  for (int i = 0; i < node.output_count(); ++i) {
    if (matches(node.output(i))) return &node.output(i);
  }
  return nullptr;
}

bool IsComputed(const NodeView& node, int position) {
  return node.has_input(position) && !node.input(position).constant;
}

std::string DescribeQuantization(const Tensor& tensor) {
  return fmt::format("scale {:g} and zero point {}", tensor.quantization.scale(), tensor.quantization.zero_point());
}

}  // namespace

Rule MaxRank(int limit) {
  return {"rank.max", fmt::format("rank must be at most {}", limit), "merge neighbouring axes with a reshape",
          [limit](const NodeView& node) -> Violation {
            const Tensor* found = FindTensor(node, [&](const Tensor& tensor) { return tensor.rank() > limit; });
            if (!found) return {};
            return fmt::format("is {} in {}", found->rank(), ToString(found->AsInFile().shape));
          }};
}

Rule NoEmptyTensor() {
  return {"tensor.empty", "no tensor may be empty", "remove the empty operand", [](const NodeView& node) -> Violation {
            const Tensor* found = FindTensor(node, [](const Tensor& tensor) {
              // The shape of a scalar is an empty list, and no data.
              return tensor.element_count() == 0 && !(tensor.constant && tensor.type == DataType::kInt32);
            });
            if (!found) return {};
            return fmt::format("one is {}", ToString(found->AsInFile().shape));
          }};
}

Rule ConstantInput(int position, std::string_view what) {
  return {fmt::format("{}.constant", what), fmt::format("{} must be constant", what),
          "freeze it when exporting the model", [position](const NodeView& node) -> Violation {
            if (!IsComputed(node, position)) return {};
            return "is computed at run time";
          }};
}

Rule ConstantWeights() {
  return {"weights.constant", "weights and bias must be constant", "freeze them when exporting the model",
          [](const NodeView& node) -> Violation {
            if (IsComputed(node, 1)) return "the weights are computed at run time";
            if (IsComputed(node, 2)) return "the bias is computed at run time";
            return {};
          }};
}

Rule QuantizedInput() {
  return {"input.quantized", "the input must be quantized already",
          "convert the model with integer inputs, or quantize the operator before this one",
          [](const NodeView& node) -> Violation {
            if (IsCodeType(node.input().type)) return {};
            return fmt::format("is {}", Name(node.input().type));
          }};
}

Rule NoPlainInt8() {
  return {"quantization.present", "an int8 result must be quantized", "compute plain integers in int32",
          [](const NodeView& node) {
            const bool plain = node.output().type == DataType::kInt8 && node.output().quantization.empty();
            return plain ? Violation("has no scale") : Violation();
          }};
}

Rule SameQuantization() {
  return {"quantization.same", "inputs and outputs must be quantized alike", "requantize in an operator of its own",
          [](const NodeView& node) -> Violation {
            const Tensor* other = FindTensor(node, [&](const Tensor& tensor) {
              return IsCodeType(tensor.type) && !allot::SameQuantization(tensor, node.output());
            });
            if (!other) return {};
            return fmt::format("one has {}, another {}", DescribeQuantization(*other),
                               DescribeQuantization(node.output()));
          }};
}

}  // namespace allot::rules
