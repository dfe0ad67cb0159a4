// Arithmetic in which integers wrap around, as they do in hardware, instead of overflowing into undefined behaviour.
#pragma once

#include <type_traits>

namespace allot::kernels {

// The type in which T's sums and products wrap.
template <typename T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<decltype(T() + 0)>,
                                             std::type_identity<T>>::type;

template <typename T>
constexpr T Plus(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}

template <typename T>
constexpr T Minus(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
}

template <typename T>
constexpr T Times(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}

template <typename T>
constexpr T Negated(T a) {
  return static_cast<T>(-static_cast<Wrapping<T>>(a));
}

}  // namespace allot::kernels
