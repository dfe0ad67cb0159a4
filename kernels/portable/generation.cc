#include "core/ops/generation.h"

#include "core/ops/checks.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/movement.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/wrapping.h"

namespace allot::kernels {
namespace {

// Steps are added one by one, as in LiteRT, so floats gather the same rounding errors.
Result<Kernel> PrepareProgression(const NodeView& node) {
  return ForType<float, int32_t, int64_t>(node.output().type, [&]<typename T>(T) {
    return MakeKernel([count = node.output().element_count()](const Buffers& buffers) {
      T value = *buffers.in<T>(0);
      for (int64_t i = 0; i < count; ++i, value = Plus(value, *buffers.in<T>(2))) buffers.out<T>()[i] = value;
    });
  });
}

Result<Kernel> PrepareOneHot(const NodeView& node) {
  const Shape& shape = node.output().shape;
  const int axis = ops::WrapAxis(node.attrs<ops::OneHotAttrs>().axis, node.output().rank());
  const int64_t classes = shape[axis];
  const int64_t inner = ElementCount(shape, axis + 1, shape.size());
  const int64_t count = node.input(0).element_count();
  return ForElementSize(node.output().type, [&]<typename T>(T) {
    return MakeKernel([=, read = IndexReader(node.input(0))](const Buffers& buffers) {
      T* output = buffers.out<T>();
      std::fill_n(output, count * classes, *buffers.in<T>(3));
      for (int64_t i = 0; i < count; ++i) {
        const int64_t index = read(buffers.inputs[0], i);
        if (index >= 0 && index < classes)
          output[(i / inner * classes + index) * inner + i % inner] = *buffers.in<T>(2);
      }
    });
  });
}

}  // namespace

ALLOT_OPERATOR("FILL", {ops::Fill(), kMovable, PrepareMovement});
ALLOT_OPERATOR("ZEROS_LIKE", {ops::ZerosLike(), kFixedSize, PrepareMovement});
ALLOT_OPERATOR("RANGE", {ops::Progression(), kFloat | kIndices, PrepareProgression});
ALLOT_OPERATOR("ONE_HOT", {ops::OneHot(), kFixedSize, PrepareOneHot});

}  // namespace allot::kernels
