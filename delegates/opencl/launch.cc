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

Bounds ToBounds(ops::Activation activation, const TensorInfo& output) {
  if (IsCodeType(output.type)) {
    const Range<int32_t> codes = ops::ClampCodes(activation, output);
    return {static_cast<float>(codes.min), static_cast<float>(codes.max)};
  }
  const Range<float> reals = ops::ClampRange(activation);
  return {reals.min, reals.max};
}

Rescaling ToRescaling(kernels::Multiplier multiplier, int32_t zero_point) {
  return {multiplier.mantissa, multiplier.exponent, zero_point};
}

Window ToWindow(const ops::Window2d& window) {
  return {ToAxis(window.y), ToAxis(window.x), static_cast<int>(window.input_channels),
          static_cast<int>(window.output_channels)};
}

int64_t RunCount(const Walk& walk) {
  int64_t runs = VectorCount(walk.loops[0].count);
  for (int i = 1; i < walk.depth; ++i) runs *= walk.loops[i].count;
  return runs;
}

}  // namespace allot::opencl
