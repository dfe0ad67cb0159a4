#include "core/log.h"
#include "allot/platform.h"

#include <chrono>
#include <ctime>

namespace allot {
namespace {

// The length of the UTF-8 sequence that starts `text` and is safe to show, or 0 if there is none.
size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;

  const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  char32_t point = lead & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    point = point << 6 | (next & 0x3F);
  }
  constexpr char32_t kLowest[] = {0, 0, 0xA0, 0x800, 0x10000};  // Excludes overlong forms and the C1 controls.
  const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
  const bool breaks_or_reorders = (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  return point < kLowest[length] || point > 0x10FFFF || surrogate || breaks_or_reorders ? 0 : length;
}

int64_t MillisecondsOfDay() {
#ifdef ALLOT_MINIMAL
  return platform::Nanoseconds() / 1'000'000;
#else
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const int64_t milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
  const std::time_t seconds = milliseconds / 1000;
  std::tm local{};
  localtime_r(&seconds, &local);
  return ((local.tm_hour * 60 + local.tm_min) * 60 + local.tm_sec) * 1000 + milliseconds % 1000;
#endif
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  printable.reserve(text.size());
  while (!text.empty()) {
    if (const size_t length = PrintableLength(text)) {
      printable += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      printable += text[0] == '\n' ? "\\n" : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
      text.remove_prefix(1);
    }
  }
  return printable;
}

std::string Printable(const Error& error) {
  std::string text = Printable(error.message);
  for (const std::string& detail : error.details) text += '\n' + Printable(detail);
  return text;
}

void Log::Write(LogLevel event, std::string_view text) const {
  if (enabled(event)) sink(event, Printable(text));
}

void Log::Write(const Error& error) const {
  Write(LogLevel::kError, error.message);
  for (const std::string& detail : error.details) Write(LogLevel::kError, detail);
}

std::string FormatLogLine(LogLevel level, std::string_view text) {
  constexpr std::string_view kLetters = "EWID";
  const int64_t time = MillisecondsOfDay();
  return fmt::format("{} RKNN: [{:02}:{:02}:{:02}.{:03}] {}", kLetters[static_cast<int>(level)], time / 3'600'000 % 24,
                     time / 60'000 % 60, time / 1000 % 60, time % 1000, text);
}

Log SystemLog(LogLevel level) {
  return {level, [](LogLevel event, std::string_view text) { platform::WriteLog(event, FormatLogLine(event, text)); }};
}

}  // namespace allot
