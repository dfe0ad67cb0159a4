#include "kernels/portable/combining.h"

#include <algorithm>
#include <utility>

#include "kernels/portable/dispatch.h"
#include "kernels/portable/wrapping.h"

namespace allot::kernels {
namespace {

using enum ops::Combiner;

// A shift by the type's width or more, or by a negative amount, leaves nothing.
template <typename T>
T ShiftLeft(T value, T amount) {
  const bool within = std::cmp_greater_equal(amount, 0) && std::cmp_less(amount, 8 * sizeof(T));
  return within ? static_cast<T>(static_cast<Wrapping<T>>(value) << amount) : 0;
}

template <typename T>
void CombineRow(ops::Combiner combiner, const LoopNest<2>::Loop& row, const std::byte* from, std::byte* to) {
  const auto apply = [row, sources = reinterpret_cast<const T*>(from),
                      targets = reinterpret_cast<T*>(to)](auto function) {
    for (int64_t i = 0; i < row.count; ++i) {
      T& target = targets[i * row.strides[1]];
      target = static_cast<T>(function(target, sources[i * row.strides[0]]));
    }
  };
  if (combiner == kReplace) apply([](T /*a*/, T b) { return b; });
  if (combiner == kAdd) apply([](T a, T b) { return Plus(a, b); });
  if (combiner == kMultiply) apply([](T a, T b) { return Times(a, b); });
  if (combiner == kMaximum) apply([](T a, T b) { return std::max(a, b); });
  if (combiner == kMinimum) apply([](T a, T b) { return std::min(a, b); });
  if constexpr (std::is_integral_v<T>) {
    if (combiner == kAnd) apply([](T a, T b) { return a & b; });
    if (combiner == kOr) apply([](T a, T b) { return a | b; });
    if (combiner == kShiftLeft) apply([](T a, T b) { return ShiftLeft(a, b); });
  }
}

// Any byte but 0 is true, so "or" is the larger of two, and "and" the smaller.
ops::Combiner ForBooleans(ops::Combiner combiner) {
  if (combiner == kAdd || combiner == kOr) return kMaximum;
  return combiner == kMultiply || combiner == kAnd ? kMinimum : combiner;
}

}  // namespace

Result<RegionCombiner> RegionCombiner::For(ops::Combiner combiner, DataType type) {
  RowFunction row = nullptr;
  const auto choose = [&]<typename... Types>(Types...) {
    ((row = Stores<Types>(type) ? CombineRow<Types> : row), ...);
  };
  choose(float(), double(), int8_t(), int16_t(), int32_t(), int64_t(), uint8_t(), uint16_t(), uint32_t(), uint64_t());
  ALLOT_REQUIRE(row, kUnsupported, "there is no kernel for {}", Name(type));
  return RegionCombiner(type == DataType::kBool ? ForBooleans(combiner) : combiner, row, ElementSize(type));
}

void RegionCombiner::operator()(const LoopNest<2>& loops, const std::byte* from, int64_t from_offset, std::byte* to,
                                int64_t to_offset) const {
  loops.ForEachRow([&](const auto& offsets) {
    row_(combiner_, loops.row(), from + (from_offset + offsets[0]) * element_size_,
         to + (to_offset + offsets[1]) * element_size_);
  });
}

}  // namespace allot::kernels
