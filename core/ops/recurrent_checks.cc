#include "core/ops/recurrent_checks.h"

namespace allot::ops {
namespace {

Status CheckReal(const NodeView& node, const Tensor& tensor, std::string_view what) {
  using enum DataType;
  if (node.precision() == Precision::kFloat32) return CheckType(tensor, what, {kFloat32});
  if (tensor.constant && !tensor.quantization.empty()) return {};  // Weights, or a bias.
  return CheckType(tensor, what, {kFloat32, kFloat16, kInt8, kUInt8, kInt16});
}

}  // namespace

Status CheckRealThroughout(const NodeView& node) {
  // Old converters labelled int8 weights as uint8, and LiteRT still reads them as int8.
  const Tensor& weights = node.input(node.def().weights);
  ALLOT_REQUIRE(node.precision() != Precision::kDynamicRange || weights.type != DataType::kUInt8, kUnsupported,
                "its dynamic-range weights are uint8, an obsolete form; convert the model again");
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i)) ALLOT_TRY(CheckReal(node, node.input(i), fmt::format("input {}", i)));
  }
  for (int i = 0; i < node.output_count(); ++i) ALLOT_TRY(CheckReal(node, node.output(i), fmt::format("output {}", i)));
  return {};
}

Status CheckState(const Tensor& tensor, std::string_view what, int64_t batches, int64_t width) {
  ALLOT_VALIDATE(tensor.is_state, "{} must be a variable tensor", what);
  ALLOT_VALIDATE(width <= kMaxTensorBytes && tensor.element_count() == batches * width,
                 "{} must have {} rows of {} values, but its shape is {}", what, batches, width,
                 ToString(tensor.shape));
  return {};
}

bool IsAbsentOr(const NodeView& node, int position, DataType type) {
  if (position == kNoTensor || !node.has_input(position)) return true;
  return node.input(position).type == type && !node.input(position).quantization.per_axis();
}

}  // namespace allot::ops
