#include "delegates/opencl/launch.h"

namespace allot::opencl {
namespace {

Axis ToAxis(const ops::WindowAxis& axis) {
  return {static_cast<int>(axis.input),  static_cast<int>(axis.output),   static_cast<int>(axis.filter),
          static_cast<int>(axis.stride), static_cast<int>(axis.dilation), static_cast<int>(axis.pad_before)};
}

}  // namespace

Affine ToAffine(const TensorInfo& tensor) {
  if (!IsCodeType(tensor.type)) return {1, 0};
  return {tensor.quantization.scale(), tensor.quantization.zero_point()};
}

Bounds ToBounds(Range<float> reals, const TensorInfo& output) {
  if (!IsCodeType(output.type)) return {reals.min, reals.max};
  const Range<int32_t> codes = Quantizer(output).Quantize(reals);
  return {static_cast<float>(codes.min), static_cast<float>(codes.max)};
}

Rescaling ToRescaling(kernels::Multiplier multiplier, int32_t zero_point) {
  return {multiplier.mantissa, multiplier.exponent, zero_point};
}

Window ToWindow(const ops::Window2d& window) {
  return {ToAxis(window.y), ToAxis(window.x), static_cast<int>(window.batch), static_cast<int>(window.input_channels)};
}

}  // namespace allot::opencl
