#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "allot/plan.h"
#include "allot/tensor.h"

namespace allot {

inline constexpr int kPrecisionCount = static_cast<int>(Precision::kHandle) + 1;

Precision PrecisionOf(DataType activations);

class PrecisionSet {
 public:
  constexpr PrecisionSet() = default;
  constexpr PrecisionSet(std::initializer_list<Precision> members) {
    for (const Precision member : members) bits_ |= Bit(member);
  }

  constexpr bool contains(Precision precision) const { return (bits_ & Bit(precision)) != 0; }
  constexpr PrecisionSet operator|(PrecisionSet other) const { return FromBits(bits_ | other.bits_); }
  constexpr PrecisionSet operator-(PrecisionSet other) const { return FromBits(bits_ & ~other.bits_); }
  std::vector<Precision> members() const;

  static constexpr PrecisionSet All() { return FromBits((1U << kPrecisionCount) - 1); }

 private:
  static constexpr uint32_t Bit(Precision precision) { return 1U << static_cast<int>(precision); }
  static constexpr PrecisionSet FromBits(uint32_t bits) {
    PrecisionSet set;
    set.bits_ = bits;
    return set;
  }

  uint32_t bits_ = 0;
};

inline constexpr PrecisionSet kFloat = {Precision::kFloat32};
inline constexpr PrecisionSet kQuantized8 = {Precision::kInt8, Precision::kUInt8};
inline constexpr PrecisionSet kQuantized = kQuantized8 | PrecisionSet{Precision::kInt16x8};
inline constexpr PrecisionSet kIndices = {Precision::kInt32, Precision::kInt64};
inline constexpr PrecisionSet kBoolean = {Precision::kBool};
// Everything whose elements can be moved as plain bytes.
inline constexpr PrecisionSet kFixedSize =
    PrecisionSet::All() - PrecisionSet{Precision::kDynamicRange, Precision::kString, Precision::kHandle};
// The same with strings, whose elements are views.
inline constexpr PrecisionSet kMovable = kFixedSize | PrecisionSet{Precision::kString};
// What a float32 kernel can stand in for, between conversions.
inline constexpr PrecisionSet kConvertibleToFloat =
    kQuantized | PrecisionSet{Precision::kDynamicRange, Precision::kFloat16};

}  // namespace allot
