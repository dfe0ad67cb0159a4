#include "kernels/simd/copying.h"

#include <cstring>

namespace allot::kernels::simd {

void CopyRows(const std::byte* from, int64_t from_step, std::byte* to, int64_t to_step, int64_t rows, int64_t bytes) {
  const auto each_row = [=](const auto& copy) {
    for (int64_t row = 0; row < rows; ++row) copy(from + row * from_step, to + row * to_step);
  };
  // A move of a fixed size is one instruction, and two that overlap do for any size up to twice that.
  const auto in_moves_of = [=]<int64_t Size>() {
    if (bytes == Size)
      return each_row([](const std::byte* source, std::byte* target) { std::memcpy(target, source, Size); });
    each_row([last = bytes - Size](const std::byte* source, std::byte* target) {
      std::memcpy(target, source, Size);
      std::memcpy(target + last, source + last, Size);
    });
  };
  if (bytes > 128)
    return each_row([=](const std::byte* source, std::byte* target) { std::memcpy(target, source, bytes); });
  if (bytes >= 64) return in_moves_of.operator()<64>();
  if (bytes >= 32) return in_moves_of.operator()<32>();
  if (bytes >= 16) return in_moves_of.operator()<16>();
  if (bytes >= 8) return in_moves_of.operator()<8>();
  if (bytes >= 4) return in_moves_of.operator()<4>();
  if (bytes >= 2) return in_moves_of.operator()<2>();
  if (bytes == 1) in_moves_of.operator()<1>();
}

}  // namespace allot::kernels::simd
