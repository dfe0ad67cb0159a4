#include "core/ops/convolution_3d.h"

#include "kernels/portable/operators.h"
#include "kernels/portable/weighted.h"

namespace allot::kernels {
namespace {

// Calls visit(input position, tap) for each tap that joins an output position to the input along one axis.
template <typename Visit>
void ForEachSource(const ops::Window3d& window, size_t index, int64_t position, const Visit& visit) {
  const ops::WindowAxis& axis = window.axes[index];
  for (int64_t tap = 0; tap < axis.filter; ++tap) {
    int64_t source = axis.origin(position) + tap * axis.dilation;
    if (window.transposed) {
      const int64_t strided = position + axis.pad_before - tap * axis.dilation;
      source = strided % axis.stride == 0 ? strided / axis.stride : -1;
    }
    if (source >= 0 && source < axis.input) visit(source, tap);
  }
}

// Adds one input voxel times one tap's matrix to the sums.
void Accumulate(const ops::Window3d& window, const float* values, const float* matrix, float* sums) {
  const int64_t depth = window.input_channels;
  const int64_t channels = window.output_channels;
  if (window.transposed) {
    for (int64_t c = 0; c < channels; ++c) sums[c] += FloatArithmetic::Dot(values, matrix + c * depth, depth);
    return;
  }
  for (int64_t i = 0; i < depth; ++i) {
    const float value = values[i];
    for (int64_t c = 0; c < channels; ++c) sums[c] += value * matrix[i * channels + c];
  }
}

void ConvolveVoxel(const ops::Window3d& window, int64_t voxel, const float* input, const float* filter, float* sums) {
  const ops::WindowAxis& z = window.axes[0];
  const ops::WindowAxis& y = window.axes[1];
  const ops::WindowAxis& x = window.axes[2];
  const int64_t plane = voxel / x.output / y.output;
  ForEachSource(window, 0, plane % z.output, [&](int64_t in_z, int64_t tap_z) {
    ForEachSource(window, 1, voxel / x.output % y.output, [&](int64_t in_y, int64_t tap_y) {
      ForEachSource(window, 2, voxel % x.output, [&](int64_t in_x, int64_t tap_x) {
        const int64_t source = ((plane / z.output * z.input + in_z) * y.input + in_y) * x.input + in_x;
        const int64_t tap = (tap_z * y.filter + tap_y) * x.filter + tap_x;
        Accumulate(window, input + source * window.input_channels,
                   filter + tap * window.input_channels * window.output_channels, sums);
      });
    });
  });
}

Result<Kernel> PrepareConv3d(const NodeView& node) {
  const int64_t voxels = ElementCount(node.output().shape, 0, 4);
  const int64_t cost = node.input(1).element_count();
  const Range<float> range = ops::ClampRange(node.attrs<ops::Conv3dAttrs>().activation);
  return MakeKernel([=, window = ops::Conv3dWindow(node), inputs = ops::LayerInputs::Of(node)](const Buffers& buffers) {
    const auto* bias = buffers.in<float>(inputs.bias);
    const int64_t channels = window.output_channels;
    buffers.parallel_for(voxels, cost, [&](int64_t begin, int64_t end) {
      for (int64_t voxel = begin; voxel < end; ++voxel) {
        float* sums = buffers.out<float>() + voxel * channels;
        for (int64_t c = 0; c < channels; ++c) sums[c] = bias ? bias[c] : 0;
        ConvolveVoxel(window, voxel, buffers.in<float>(inputs.data), buffers.in<float>(1), sums);
        for (int64_t c = 0; c < channels; ++c) sums[c] = range.Clamp(sums[c]);
      }
    });
  });
}

}  // namespace

ALLOT_OPERATOR("CONV_3D", {ops::Conv3d(), kFloat, PrepareConv3d});
ALLOT_OPERATOR("CONV_3D_TRANSPOSE", {ops::Conv3dTranspose(), kFloat, PrepareConv3d});

}  // namespace allot::kernels
