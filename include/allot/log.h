// The log: where Allot reports what it decides. A library user gets nothing unless they set a sink.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "allot/status.h"

namespace allot {

enum class LogLevel { kError, kWarning, kInfo, kDebug };

struct Log {
  // The most detailed level that reaches the sink.
  LogLevel level = LogLevel::kWarning;
  // Gets one event a call, as one line without control characters.
  std::function<void(LogLevel, std::string_view)> sink = {};

  bool enabled(LogLevel event) const { return sink && event <= level; }
  void Write(LogLevel event, std::string_view text) const;
  // The message and each of its details, at level kError.
  void Write(const Error& error) const;
};

// Gives platform::WriteLog the lines of FormatLogLine.
Log SystemLog(LogLevel level = LogLevel::kWarning);

// "W RKNN: [02:15:31.212] text", at the current local time and without a line end.
std::string FormatLogLine(LogLevel level, std::string_view text);

// `text` with control characters and invalid UTF-8 spelled as escapes, so that it cannot steer a terminal.
std::string Printable(std::string_view text);
// The same for the message and each of its details, one a line.
std::string Printable(const Error& error);

}  // namespace allot
