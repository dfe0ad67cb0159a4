// Formatted logging, which costs nothing at a level that is off.
#pragma once

#include <fmt/core.h>

#include <utility>

#include "allot/log.h"

namespace allot {

template <typename... Args>
void LogWarning(const Log& log, fmt::format_string<Args...> format, Args&&... args) {
  if (log.enabled(LogLevel::kWarning)) log.Write(LogLevel::kWarning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogInfo(const Log& log, fmt::format_string<Args...> format, Args&&... args) {
  if (log.enabled(LogLevel::kInfo)) log.Write(LogLevel::kInfo, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogDebug(const Log& log, fmt::format_string<Args...> format, Args&&... args) {
  if (log.enabled(LogLevel::kDebug)) log.Write(LogLevel::kDebug, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace allot
