// Operators on the bits of integers, which take no notice of quantization.
#include "core/ops/elementwise.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/elementwise.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

template <typename Function>
Operator Bitwise(std::string name, Function function) {
  constexpr PrecisionSet kIntegers =
      kQuantized | PrecisionSet{Precision::kUInt16, Precision::kInt32, Precision::kUInt32};
  return {ops::Binary(std::move(name)), kIntegers, [function](const NodeView& node) {
            return ForType<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t>(
                node.input().type, [&]<typename T>(T) { return Broadcasting<T>(node, function); });
          }};
}

}  // namespace

ALLOT_OPERATOR("BITWISE_XOR", Bitwise(name, std::bit_xor()));
ALLOT_OPERATOR("RIGHT_SHIFT", Bitwise(name, []<typename T>(T value, T bits) {
                 return value >> std::clamp<T>(bits, 0, 8 * sizeof(T) - 1);
               }));

}  // namespace allot::kernels
