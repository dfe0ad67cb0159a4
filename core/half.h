// IEEE 754 half precision, in software.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace allot {

inline float HalfToFloat(uint16_t half) {
  const uint32_t sign = (half & 0x8000U) << 16;
  const uint32_t shifted = (half & 0x7FFFU) << 13;
  // Multiplying moves the exponent's bias, and normalizes subnormal values on the way.
  const float magnitude =
      shifted >= 0x0F800000 ? std::bit_cast<float>(shifted | 0x7F800000) : std::bit_cast<float>(shifted) * 0x1p112F;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(magnitude) | sign);
}

// Rounds to nearest, ties to even. What lies past 65504 becomes infinite.
inline uint16_t FloatToHalf(float value) {
  const uint32_t sign = std::bit_cast<uint32_t>(value) >> 16 & 0x8000;
  const float magnitude = std::fabs(value);
  uint32_t bits = 0x7C00;
  if (std::isnan(value)) {
    bits = 0x7E00;
  } else if (magnitude < 0x1p-14F) {
    // In [0.5, 1) floats are 2^-24 apart, as subnormal halves are, so the addition does the rounding.
    bits = std::bit_cast<uint32_t>(magnitude + 0.5F) - std::bit_cast<uint32_t>(0.5F);
  } else if (magnitude < 65520.0F) {
    const uint32_t rebiased = std::bit_cast<uint32_t>(magnitude) - (112U << 23);
    bits = (rebiased + 0xFFF + (rebiased >> 13 & 1)) >> 13;
  }
  return static_cast<uint16_t>(sign | bits);
}

inline float RoundToHalf(float value) { return HalfToFloat(FloatToHalf(value)); }

}  // namespace allot
