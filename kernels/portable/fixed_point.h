// Multiplying integers by a real number, rounded exactly as LiteRT's reference kernels round.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace allot::kernels {

// real = mantissa * 2^(exponent - 31), with the mantissa in [2^30, 2^31) or 0.
struct Multiplier {
  int32_t mantissa = 0;
  int32_t exponent = 0;

  // `real` must not be NaN. What is beyond 2^30 saturates.
  static Multiplier From(double real) {
    int exponent = 0;
    const double fraction = std::frexp(std::clamp(real, -0x1p29, 0x1p29), &exponent);
    int64_t mantissa = std::llround(fraction * 0x1p31);
    if (mantissa == int64_t{1} << 31) {
      mantissa /= 2;
      ++exponent;
    }
    if (exponent < -31) return {};
    return {static_cast<int32_t>(mantissa), exponent};
  }

  // gemmlowp rounds twice: the high half of the product to nearest with halves up, then the shift with halves away
  // from zero. The result stays within +-2^30, so that a zero point can be added.
  int32_t Apply(int32_t value) const {
    const int64_t raised = Saturate(int64_t{value} * (int64_t{1} << std::max(exponent, 0)), 31);
    const int64_t high = (raised * mantissa + (int64_t{1} << 30)) >> 31;
    const int shift = std::max(-exponent, 0);
    if (shift == 0) return static_cast<int32_t>(Saturate(high, 30));
    return static_cast<int32_t>((high + (int64_t{1} << (shift - 1)) - (high < 0 ? 1 : 0)) >> shift);
  }

  // The nearest integer to the product, for the operators in which LiteRT does not round twice. `value` must fit
  // 48 bits; what it has beyond 32 is dropped from the mantissa.
  int32_t ApplyRoundingOnce(int64_t value) const {
    const int dropped = std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(std::abs(value)))) - 31, 0);
    const int shift = std::max(31 - exponent - dropped, 1);
    return static_cast<int32_t>(Saturate((value * (mantissa >> dropped) + (int64_t{1} << (shift - 1))) >> shift, 30));
  }

  // The 48-bit sums of int16x8 layers take a 16-bit mantissa, and round once.
  int32_t Apply(int64_t value) const {
    const int64_t short_mantissa = mantissa < 0x7FFF0000 ? (mantissa + (1 << 15)) >> 16 : 0x7FFF;
    const int shift = std::max(15 - exponent, 1);
    return static_cast<int32_t>(
        Saturate((Saturate(value, 47) * short_mantissa + (int64_t{1} << (shift - 1))) >> shift, 30));
  }

 private:
  static int64_t Saturate(int64_t value, int bits) {
    return std::clamp(value, -(int64_t{1} << bits), (int64_t{1} << bits) - 1);
  }
};

}  // namespace allot::kernels
