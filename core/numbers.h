// std::from_chars, also for doubles with the libc++ of Android's NDK, which reads only integers.
#pragma once

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <string>

namespace allot {

// It depends on the locale, but Android has only one for numbers.
inline std::from_chars_result FromCharsByStrtod(const char* first, const char* last, double& value) {
  // strtod would also take a hexadecimal number, or white space or a plus sign at the start.
  const auto is_foreign = [](unsigned char c) { return c == 'x' || c == 'X' || std::isspace(c) != 0; };
  const std::string text(first, std::find_if(first, last, is_foreign));
  char* stop = nullptr;
  errno = 0;
  const double read = std::strtod(text.c_str(), &stop);
  const char* end = first + (stop - text.c_str());
  if (end == first || text.starts_with('+')) return {first, std::errc::invalid_argument};
  if (errno == ERANGE) return {end, std::errc::result_out_of_range};
  value = read;
  return {end, std::errc()};
}

template <typename T>
std::from_chars_result FromChars(const char* first, const char* last, T& value) {
  if constexpr (requires { std::from_chars(first, last, value); }) {
    return std::from_chars(first, last, value);
  } else {
    return FromCharsByStrtod(first, last, value);
  }
}

}  // namespace allot
