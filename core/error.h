// Making and passing on errors.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "allot/status.h"

namespace allot {

template <typename... Args>
Error MakeError(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

// `error` with "context: " before its message.
Error Within(std::string_view context, Error error);

}  // namespace allot

// Returns the error of a Status or Result, if it has one.
#define ALLOT_TRY(...)                                                                          \
  do {                                                                                          \
    if (const auto& allot_tried = (__VA_ARGS__); !allot_tried.ok()) return allot_tried.error(); \
  } while (false)

// Assigns a Result's value to `target`, which may be a declaration, or returns its error.
#define ALLOT_ASSIGN(target, ...) ALLOT_ASSIGN_VIA(ALLOT_JOIN(allot_result_, __LINE__), target, __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): declarations cannot be parenthesized.
#define ALLOT_ASSIGN_VIA(result, target, ...) \
  auto result = (__VA_ARGS__);                \
  if (!result.ok()) return result.error();    \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define ALLOT_JOIN(a, b) ALLOT_JOIN_EXPANDED(a, b)
#define ALLOT_JOIN_EXPANDED(a, b) a##b

// Unless `condition` holds, returns an error with that code and a formatted message.
#define ALLOT_REQUIRE(condition, code, ...)                             \
  do {                                                                  \
    if (!(condition)) [[unlikely]]                                      \
      return ::allot::MakeError(::allot::ErrorCode::code, __VA_ARGS__); \
  } while (false)

// The same for what a valid model always meets.
#define ALLOT_VALIDATE(condition, ...) ALLOT_REQUIRE(condition, kInvalidModel, __VA_ARGS__)
