// The input steers, so the search is over once the kernel is prepared, and a run only writes the findings out.
#include "core/ops/searching.h"

#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

Result<Kernel> PrepareWhere(const NodeView& node) {
  ALLOT_ASSIGN(auto found, ops::FindNonzero(node.input()));
  return MakeKernel([positions = std::move(found), shape = node.input().shape, strides = Strides(node.input().shape),
                     write = IndexWriter(node.output())](const Buffers& buffers) {
    int64_t written = 0;
    for (const int32_t position : positions) {
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        write(buffers.outputs[0], written++, position / strides[axis] % shape[axis]);
      }
    }
  });
}

Result<Kernel> PrepareUnique(const NodeView& node) {
  ALLOT_ASSIGN(ops::Distinct found, ops::FindDistinct(node.input()));
  return MakeKernel([distinct = std::move(found), size = ElementSize(node.input().type),
                     write = IndexWriter(node.output(1))](const Buffers& buffers) {
    std::byte* values = buffers.outputs[0];
    for (const int32_t first : distinct.firsts) values = std::copy_n(buffers.inputs[0] + first * size, size, values);
    for (int64_t i = 0; i < std::ssize(distinct.ranks); ++i) write(buffers.outputs[1], i, distinct.ranks[i]);
  });
}

}  // namespace

constexpr PrecisionSet kSearchable = kFloat | kQuantized | kIndices | kBoolean | PrecisionSet{Precision::kUInt32};
ALLOT_OPERATOR("WHERE", {ops::Where(), kSearchable, PrepareWhere});
ALLOT_OPERATOR("UNIQUE", {ops::Unique(), kSearchable, PrepareUnique});

}  // namespace allot::kernels
