// The platform, where there is a standard library with a clock and a console.
#include <allot/platform.h>

#include <chrono>
#include <iostream>

int64_t allot::platform::Nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void allot::platform::WriteLog(LogLevel /*level*/, std::string_view line) { std::cerr << line << '\n'; }
