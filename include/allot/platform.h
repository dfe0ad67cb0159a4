// What Allot asks of the system. A minimal build leaves both functions for the app to define, as
// examples/microcontroller/board.cc does; any other build has them.
#pragma once

#include <cstdint>
#include <string_view>

#include "allot/log.h"

namespace allot::platform {

// From any fixed moment. It times profiled runs, and in a minimal build stamps the log's lines.
int64_t Nanoseconds();
// One line, without its end: to standard error, or on Android to logcat under the tag "allot".
void WriteLog(LogLevel level, std::string_view line);

}  // namespace allot::platform
