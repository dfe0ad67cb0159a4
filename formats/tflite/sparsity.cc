#include "formats/tflite/sparsity.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace allot::tflite {
namespace {

std::vector<int32_t> ReadList(IndexList type, const void* list) {
  if (!list) return {};
  if (type == IndexList::Int32List) return ToVector<int32_t>(static_cast<const Int32List*>(list)->values());
  if (type == IndexList::Uint16List) return ToVector<int32_t>(static_cast<const Uint16List*>(list)->values());
  if (type == IndexList::Uint8List) return ToVector<int32_t>(static_cast<const Uint8List*>(list)->values());
  return {};
}

}  // namespace

Result<SparseLayout> ReadSparsity(const Sparsity& stored, const TensorInfo& tensor) {
  const Shape order = ToVector<int64_t>(stored.traversal_order());
  const Shape blocked_axes = ToVector<int64_t>(stored.block_map());
  ALLOT_VALIDATE(blocked_axes.size() <= tensor.shape.size(), "its sparse blocks have more axes than it has");
  // The tensor's axes come first in the numbering, then those of a block.
  Shape axes(tensor.shape.size() + blocked_axes.size());
  std::iota(axes.begin(), axes.end(), 0);
  ALLOT_VALIDATE(SizeOf(stored.levels()) == axes.size() && std::ranges::is_permutation(order, axes),
                 "its sparse levels do not visit each of its {} axes once", axes.size());
  const auto level_of = [&](size_t axis) {
    return stored.levels()->Get(static_cast<uint32_t>(std::ranges::find(order, axes[axis]) - order.begin()));
  };

  Shape sizes = tensor.shape;
  Shape strides = Strides(tensor.shape);
  for (const int64_t axis : blocked_axes) {
    ALLOT_VALIDATE(axis >= 0 && axis < tensor.rank(), "its sparse blocks lie along axis {}, which it lacks", axis);
    const int64_t block = level_of(sizes.size())->dense_size();
    ALLOT_VALIDATE(block > 0 && sizes[axis] % block == 0, "sparse blocks of {} do not divide a dimension of {}", block,
                   sizes[axis]);
    sizes.push_back(block);
    strides.push_back(strides[axis]);
    sizes[axis] /= block;
    strides[axis] *= block;
  }

  SparseLayout layout{.element_size = ElementSize(tensor.type)};
  for (const int64_t axis : order) {
    const SparseLevel& level = *level_of(axis);
    SparseLayout::Level read{sizes[axis], strides[axis]};
    if (level.compressed()) {
      read.segments = ReadList(level.segments_type(), level.segments());
      read.indices = ReadList(level.indices_type(), level.indices());
      ALLOT_VALIDATE(!read.segments.empty(), "a compressed sparse level has no segments");
    } else {
      ALLOT_VALIDATE(level.dense_size() == read.size, "a dense level has the size {}, but its dimension is {}",
                     level.dense_size(), read.size);
    }
    layout.levels.push_back(std::move(read));
  }
  return layout;
}

}  // namespace allot::tflite
