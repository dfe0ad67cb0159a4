// Operators that make or take booleans.
#include <functional>

#include "core/ops/elementwise.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/elementwise.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

// Quantized operands are compared through float, since their scales may differ.
template <typename Compare>
Operator Comparing(std::string name, Compare compare) {
  return {ops::Comparison(std::move(name)), kFloat | kIndices | kBoolean | PrecisionSet{Precision::kString},
          [compare](const NodeView& node) {
            return ForType<float, int32_t, int64_t, uint8_t, std::string_view>(
                node.input().type, [&]<typename T>(T) { return Broadcasting<T, uint8_t>(node, compare); });
          }};
}

template <typename Combine>
Operator Combining(std::string name, Combine combine) {
  return {ops::Binary(std::move(name)), kBoolean,
          [combine](const NodeView& node) -> Result<Kernel> { return Broadcasting<uint8_t>(node, combine); }};
}

Result<Kernel> PrepareSelect(const NodeView& node) {
  const Shape& shape = node.output().shape;
  const auto loops =
      BroadcastLoops<4>(shape, {ops::ConditionShape(node), node.input(1).shape, node.input(2).shape, shape});
  return ForElementSize(node.output().type, [&]<typename T>(T) {
    return MakeKernel([loops](const Buffers& buffers) {
      const auto& steps = loops.row().strides;
      loops.ForEachRow([&](const auto& offsets) {
        for (int64_t i = 0; i < loops.row().count; ++i) {
          const size_t chosen = buffers.in<uint8_t>(0)[offsets[0] + i * steps[0]] ? 1 : 2;
          buffers.out<T>()[offsets[3] + i] = buffers.in<T>(chosen)[offsets[chosen] + i * steps[chosen]];
        }
      });
    });
  });
}

}  // namespace

ALLOT_OPERATOR("EQUAL", Comparing(name, std::equal_to()));
ALLOT_OPERATOR("NOT_EQUAL", Comparing(name, std::not_equal_to()));
ALLOT_OPERATOR("LESS", Comparing(name, std::less()));
ALLOT_OPERATOR("LESS_EQUAL", Comparing(name, std::less_equal()));
ALLOT_OPERATOR("GREATER", Comparing(name, std::greater()));
ALLOT_OPERATOR("GREATER_EQUAL", Comparing(name, std::greater_equal()));
ALLOT_OPERATOR("LOGICAL_AND", Combining(name, std::logical_and()));
ALLOT_OPERATOR("LOGICAL_OR", Combining(name, std::logical_or()));
ALLOT_OPERATOR("LOGICAL_NOT", {ops::Unary(name), kBoolean, [](const NodeView& node) -> Result<Kernel> {
                                 return Mapping<uint8_t>(node, std::logical_not());
                               }});
ALLOT_OPERATOR("SELECT", {ops::Select(), kFixedSize, PrepareSelect});
ALLOT_OPERATOR("SELECT_V2", {ops::SelectV2(), kFixedSize, PrepareSelect});

}  // namespace allot::kernels
