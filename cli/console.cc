#include "cli/console.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "core/error.h"
#include "core/text.h"

namespace allot::cli {
namespace {

std::string LastSystemError() { return std::generic_category().message(errno); }

void WriteToTerminal(LogLevel level, const std::string& line) {
  const bool coloured = level <= LogLevel::kWarning && isatty(STDERR_FILENO) && !std::getenv("NO_COLOR");
  const char* colour = level == LogLevel::kError ? "\x1b[31m" : "\x1b[33m";
  std::fprintf(stderr, "%s%s%s\n", coloured ? colour : "", line.c_str(), coloured ? "\x1b[0m" : "");
}

Result<LogLevel> LevelFromEnvironment() {
  const char* variable = std::getenv("ALLOT_LOG_LEVEL");
  if (!variable || !*variable) return LogLevel::kWarning;
  const std::string value = ToLower(variable);
  constexpr std::string_view kNames[] = {"error", "warning", "info", "debug"};
  for (int level = 0; level < std::ssize(kNames); ++level) {
    if (kNames[level].starts_with(value) || value == std::to_string(level)) return static_cast<LogLevel>(level);
  }
  return MakeError(ErrorCode::kInvalidArgument, "ALLOT_LOG_LEVEL is '{}', but must be error, warning, info or debug",
                   variable);
}

}  // namespace

Log PlainLog() {
  return {.sink = [](LogLevel level, std::string_view text) { WriteToTerminal(level, FormatLogLine(level, text)); }};
}

Result<Log> OpenLog(const Arguments& arguments) {
  Log log = PlainLog();
  ALLOT_ASSIGN(log.level, arguments.log_level ? *arguments.log_level : LevelFromEnvironment());
  if (arguments.log_file.empty()) return log;

  std::FILE* opened = std::fopen(arguments.log_file.c_str(), "a");
  ALLOT_REQUIRE(opened, kIo, "cannot write the log file '{}': {}", arguments.log_file, LastSystemError());
  log.sink = [file = std::shared_ptr<std::FILE>(opened, [](std::FILE* open) { std::fclose(open); })](
                 LogLevel level, std::string_view text) {
    const std::string line = FormatLogLine(level, text);
    WriteToTerminal(level, line);
    std::fprintf(file.get(), "%s\n", line.c_str());
    std::fflush(file.get());
  };
  return log;
}

Status Print(std::string_view text) {
  const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  // A reader such as `head` may leave once it has what it wants.
  ALLOT_REQUIRE(written || errno == EPIPE, kIo, "cannot write to standard output: {}", LastSystemError());
  return {};
}

}  // namespace allot::cli
