#include "core/ops/elements.h"

#include <algorithm>

#include "core/movement.h"
#include "kernels/portable/combining.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

Status Resolve(int64_t& index, int64_t size) {
  if (index < 0 && index >= -size) index += size;
  return CheckIndex(index, size);
}

// Pairs each index with the element of the data that it names.
class Pairs {
 public:
  explicit Pairs(const NodeView& node) : read_(node.input(1)) {
    const int axis = node.attrs<ops::ElementsAttrs>().axis;
    Shape strides = Strides(node.input().shape);
    size_ = node.input().shape[axis];
    stride_ = std::exchange(strides[axis], 0);
    loops_ = Region::Box(node.input(1).shape, Strides(node.input(1).shape), strides);
  }

  // Calls visit(position among the indices, position in the data).
  template <typename Visit>
  Status ForEach(const std::byte* indices, const Visit& visit) const {
    Status status;
    const auto& row = loops_.row();
    loops_.ForEachRow([&](const auto& offsets) {
      for (int64_t i = 0; i < row.count && status.ok(); ++i) {
        const int64_t position = offsets[0] + i * row.strides[0];
        int64_t index = read_(indices, position);
        status = Resolve(index, size_);
        if (status.ok()) visit(position, offsets[1] + i * row.strides[1] + index * stride_);
      }
    });
    return status;
  }

 private:
  IndexReader read_;
  LoopNest<2> loops_;
  int64_t size_;
  int64_t stride_;
};

Result<Kernel> PrepareGather(const NodeView& node) {
  return ForElementSize(node.input().type, [&]<typename T>(T) {
    return MakeKernel([pairs = Pairs(node)](const Buffers& buffers) {
      return pairs.ForEach(buffers.inputs[1],
                           [&](int64_t to, int64_t from) { buffers.out<T>()[to] = buffers.in<T>()[from]; });
    });
  });
}

Result<Kernel> PrepareScatter(const NodeView& node) {
  ALLOT_ASSIGN(const auto combine, RegionCombiner::For(node.attrs<ops::ElementsAttrs>().combiner, node.input().type));
  return MakeKernel(
      [combine, pairs = Pairs(node), one = LoopNest<2>(), bytes = node.input().byte_size()](const Buffers& buffers) {
        std::copy_n(buffers.inputs[0], bytes, buffers.outputs[0]);
        return pairs.ForEach(buffers.inputs[1], [&](int64_t from, int64_t to) {
          combine(one, buffers.inputs[2], from, buffers.outputs[0], to);
        });
      });
}

Result<Kernel> PrepareUpdateNd(const NodeView& node) {
  ALLOT_ASSIGN(const auto combine, RegionCombiner::For(node.attrs<ops::ElementsAttrs>().combiner, node.input().type));
  const Tensor& indices = node.input(1);
  const Shape& shape = node.input().shape;
  const int64_t depth = indices.shape.back();
  const int64_t count = ElementCount(indices.shape, 0, indices.rank() - 1);
  const int64_t slice = ElementCount(shape, depth, shape.size());
  return MakeKernel([=, read = IndexReader(indices), loops = Region::Box({slice}, {1}, {1}),
                     bytes = node.input().byte_size()](const Buffers& buffers) -> Status {
    std::copy_n(buffers.inputs[0], bytes, buffers.outputs[0]);
    for (int64_t update = 0; update < count; ++update) {
      int64_t place = 0;
      for (int64_t axis = 0; axis < depth; ++axis) {
        int64_t index = read(buffers.inputs[1], update * depth + axis);
        ALLOT_TRY(Resolve(index, shape[axis]));
        place = place * shape[axis] + index;
      }
      combine(loops, buffers.inputs[2], update * slice, buffers.outputs[0], place * slice);
    }
    return {};
  });
}

}  // namespace

ALLOT_OPERATOR("GATHER_ELEMENTS", {ops::GatherElements(), kMovable, PrepareGather});
ALLOT_OPERATOR("SCATTER_ELEMENTS", {ops::ScatterElements(), RegionCombiner::kPrecisions, PrepareScatter});
ALLOT_OPERATOR("UPDATE_ND", {ops::UpdateNd(), RegionCombiner::kPrecisions, PrepareUpdateNd});

}  // namespace allot::kernels
