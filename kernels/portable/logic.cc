// Operators that make or take booleans.
#include <functional>

#include "core/ops/elementwise.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/elementwise.h"
#include "kernels/portable/families.h"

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

void AddLogicOperators(Registry& registry) {
  registry.Add(Comparing("EQUAL", std::equal_to()));
  registry.Add(Comparing("NOT_EQUAL", std::not_equal_to()));
  registry.Add(Comparing("LESS", std::less()));
  registry.Add(Comparing("LESS_EQUAL", std::less_equal()));
  registry.Add(Comparing("GREATER", std::greater()));
  registry.Add(Comparing("GREATER_EQUAL", std::greater_equal()));
  registry.Add(Combining("LOGICAL_AND", std::logical_and()));
  registry.Add(Combining("LOGICAL_OR", std::logical_or()));
  registry.Add({ops::Unary("LOGICAL_NOT"), kBoolean,
                [](const NodeView& node) -> Result<Kernel> { return Mapping<uint8_t>(node, std::logical_not()); }});
  registry.Add({ops::Select(), kFixedSize, PrepareSelect});
  registry.Add({ops::SelectV2(), kFixedSize, PrepareSelect});
}

}  // namespace allot::kernels
