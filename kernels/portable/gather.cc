#include "core/ops/gather.h"

#include <algorithm>

#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

Result<Kernel> PrepareGather(const NodeView& node) {
  const Shape& data = node.input(0).shape;
  const Shape& indices = node.input(1).shape;
  const auto [axis, batch_dims] = ops::GatherAxes(node);
  const int64_t batches = ElementCount(data, 0, batch_dims);
  const int64_t outer = ElementCount(data, batch_dims, axis);
  const int64_t size = data[axis];
  const int64_t picks = ElementCount(indices, batch_dims, indices.size());
  const size_t slice_bytes = ElementCount(data, axis + 1, data.size()) * ElementSize(node.input().type);

  return MakeKernel([=, read = IndexReader(node.input(1))](const Buffers& buffers) -> Status {
    std::byte* output = buffers.outputs[0];
    for (int64_t row = 0; row < batches * outer; ++row) {
      for (int64_t pick = 0; pick < picks; ++pick) {
        const int64_t index = read(buffers.inputs[1], row / outer * picks + pick);
        ALLOT_TRY(CheckIndex(index, size));
        output = std::copy_n(buffers.inputs[0] + (row * size + index) * slice_bytes, slice_bytes, output);
      }
    }
    return {};
  });
}

Result<Kernel> PrepareGatherNd(const NodeView& node) {
  const Shape& data = node.input(0).shape;
  const Shape& indices = node.input(1).shape;
  const int64_t depth = indices.back();
  const int64_t picks = ElementCount(indices, 0, indices.size() - 1);
  const size_t slice_bytes = ElementCount(data, depth, data.size()) * ElementSize(node.input().type);

  return MakeKernel([=, read = IndexReader(node.input(1))](const Buffers& buffers) -> Status {
    for (int64_t pick = 0; pick < picks; ++pick) {
      int64_t slice = 0;
      for (int64_t axis = 0; axis < depth; ++axis) {
        const int64_t index = read(buffers.inputs[1], pick * depth + axis);
        ALLOT_TRY(CheckIndex(index, data[axis]));
        slice = slice * data[axis] + index;
      }
      std::copy_n(buffers.inputs[0] + slice * slice_bytes, slice_bytes, buffers.outputs[0] + pick * slice_bytes);
    }
    return {};
  });
}

}  // namespace

ALLOT_OPERATOR("GATHER", {ops::Gather(), kMovable, PrepareGather});
ALLOT_OPERATOR("GATHER_ND", {ops::GatherNd(), kMovable, PrepareGatherNd});

}  // namespace allot::kernels
