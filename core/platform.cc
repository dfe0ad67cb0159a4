#include "allot/platform.h"

#ifdef __ANDROID__
#include <android/log.h>
#endif

#include <chrono>
#include <cstdio>

namespace allot::platform {

int64_t Nanoseconds() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void WriteLog([[maybe_unused]] LogLevel level, std::string_view line) {
  const auto length = static_cast<int>(line.size());
#ifdef __ANDROID__
  constexpr int kPriorities[] = {ANDROID_LOG_ERROR, ANDROID_LOG_WARN, ANDROID_LOG_INFO, ANDROID_LOG_DEBUG};
  __android_log_print(kPriorities[static_cast<int>(level)], "allot", "%.*s", length, line.data());
#else
  std::fprintf(stderr, "%.*s\n", length, line.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
#endif
}

}  // namespace allot::platform
