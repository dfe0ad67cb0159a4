#include "kernels/portable/requantization.h"

#include "core/ops/elementwise.h"

namespace allot::kernels {

SumsToCodes::SumsToCodes(const Tensor& input, const Tensor& weights, const Tensor& output, ops::Activation activation)
    : zero_point(output.quantization.zero_point()), codes(ops::ClampCodes(activation, output)) {
  const float input_scale = input.quantization.scale();
  for (int64_t channel = 0; channel < (output.shape.empty() ? 1 : output.shape.back()); ++channel) {
    const float weight_scale = weights.quantization.scale(channel);
    // LiteRT's older uint8 kernels round this product to float.
    const double product =
        input.type == DataType::kUInt8 ? input_scale * weight_scale : double{input_scale} * weight_scale;
    multipliers.push_back(Multiplier::From(product / output.quantization.scale()));
  }
}

QuantizedSum::QuantizedSum(const NodeView& node, bool subtracts)
    : shift(node.output().type == DataType::kInt16 ? 15 : 20),
      a_zero_point(node.input(0).quantization.zero_point()),
      b_zero_point(node.input(1).quantization.zero_point()),
      zero_point(node.output().quantization.zero_point()),
      b_sign(subtracts ? -1 : 1),
      codes(ops::ClampCodes(ops::FusedActivation(node), node.output())) {
  const double a_scale = node.input(0).quantization.scale();
  const double b_scale = node.input(1).quantization.scale();
  const double common_scale = 2 * std::max({a_scale, b_scale, 0x1p-200});  // Two constants may have the scale 0.
  a_multiplier = Multiplier::From(a_scale / common_scale);
  b_multiplier = Multiplier::From(b_scale / common_scale);
  multiplier = Multiplier::From(common_scale / std::ldexp(node.output().quantization.scale(), shift));
}

QuantizedProduct::QuantizedProduct(const NodeView& node)
    : a_zero_point(node.input(0).quantization.zero_point()),
      b_zero_point(node.input(1).quantization.zero_point()),
      zero_point(node.output().quantization.zero_point()),
      multiplier(Multiplier::From(node.input(0).quantization.scale() * node.input(1).quantization.scale() /
                                  node.output().quantization.scale())),
      codes(ops::ClampCodes(ops::FusedActivation(node), node.output())) {}

Requantizer::Requantizer(const TensorInfo& from, const TensorInfo& to, double gain)
    : from_zero_point(from.quantization.zero_point()),
      to_zero_point(to.quantization.zero_point()),
      multiplier(Multiplier::From(gain * from.quantization.scale() / to.quantization.scale())),
      codes(CodeRange(to.type)) {}

ByteTable Tabulate(DataType input, const std::function<int32_t(int32_t)>& code_to_code) {
  ByteTable table;
  for (int32_t code = CodeRange(input).min; code <= CodeRange(input).max; ++code) {
    table[static_cast<uint8_t>(code)] = static_cast<uint8_t>(code_to_code(code));
  }
  return table;
}

}  // namespace allot::kernels
