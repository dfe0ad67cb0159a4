#include "core/ops/updating.h"

#include <algorithm>

#include "core/movement.h"
#include "core/ops/checks.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

// The diagonals are the last input, and the matrices, if any, the first.
Result<Kernel> PrepareDiagonal(const NodeView& node) {
  const int diagonals = node.input_count() - 1;
  const int64_t count = node.input(diagonals).element_count();
  const int64_t length = node.input(diagonals).shape.back();
  const int64_t height = node.output().shape.end()[-2];
  const int64_t width = node.output().shape.back();
  const size_t size = ElementSize(node.output().type);
  return MakeKernel([=, bytes = node.output().byte_size()](const Buffers& buffers) {
    std::byte* output = buffers.outputs[0];
    if (diagonals == 0) {
      std::fill_n(output, bytes, std::byte());
    } else {
      std::copy_n(buffers.inputs[0], bytes, output);
    }
    for (int64_t i = 0; i < count; ++i) {
      const int64_t place = i / length * height * width + i % length * (width + 1);
      std::copy_n(buffers.inputs[diagonals] + i * size, size, output + place * size);
    }
  });
}

Result<Kernel> PrepareUpdateSlice(const NodeView& node) {
  const Shape& data = node.input(0).shape;
  const Shape& update = node.input(1).shape;
  const Shape strides = Strides(data);
  const LoopNest<2> box = Region::Box(update, Strides(update), strides);
  const int64_t count = node.output().element_count();
  return ForElementSize(node.output().type, [&]<typename T>(T) {
    return MakeKernel([=, read = IndexReader(node.input(2))](const Buffers& buffers) {
      std::copy_n(buffers.in<T>(0), count, buffers.out<T>());
      int64_t corner = 0;
      for (int axis = 0; axis < std::ssize(data); ++axis) {
        corner += std::clamp<int64_t>(read(buffers.inputs[2], axis), 0, data[axis] - update[axis]) * strides[axis];
      }
      box.ForEachRow([&](const auto& offsets) {
        const T* from = buffers.in<T>(1) + offsets[0];
        T* to = buffers.out<T>() + corner + offsets[1];
        for (int64_t i = 0; i < box.row().count; ++i) to[i * box.row().strides[1]] = from[i];
      });
    });
  });
}

Result<Kernel> PrepareReverseSequence(const NodeView& node) {
  const Shape& shape = node.input().shape;
  const int sequence_axis = ops::WrapAxis(node.attrs<ops::ReverseSequenceAttrs>().sequence_axis, node.input().rank());
  const int batch_axis = ops::WrapAxis(node.attrs<ops::ReverseSequenceAttrs>().batch_axis, node.input().rank());
  const Shape strides = Strides(shape);
  const int64_t slice = std::min(strides[sequence_axis], strides[batch_axis]);  // Elements that move together.
  const int64_t count = node.input().element_count();
  const size_t size = ElementSize(node.input().type);

  return MakeKernel([=, read = IndexReader(node.input(1))](const Buffers& buffers) -> Status {
    for (int64_t to = 0; to < count; to += slice) {
      const int64_t step = to / strides[sequence_axis] % shape[sequence_axis];
      const int64_t length = read(buffers.inputs[1], to / strides[batch_axis] % shape[batch_axis]);
      ALLOT_REQUIRE(length >= 0 && length <= shape[sequence_axis], kInvalidInput,
                    "the length {} is out of range for sequences of {}", length, shape[sequence_axis]);
      const int64_t from = step < length ? to + (length - 1 - 2 * step) * strides[sequence_axis] : to;
      std::copy_n(buffers.inputs[0] + from * size, slice * size, buffers.outputs[0] + to * size);
    }
    return {};
  });
}

}  // namespace

ALLOT_OPERATOR("MATRIX_DIAG", {ops::MatrixDiag(), kFixedSize, PrepareDiagonal});
ALLOT_OPERATOR("MATRIX_SET_DIAG", {ops::MatrixSetDiag(), kFixedSize, PrepareDiagonal});
ALLOT_OPERATOR("DYNAMIC_UPDATE_SLICE", {ops::DynamicUpdateSlice(), kFixedSize, PrepareUpdateSlice});
ALLOT_OPERATOR("REVERSE_SEQUENCE", {ops::ReverseSequence(), kFixedSize, PrepareReverseSequence});

}  // namespace allot::kernels
