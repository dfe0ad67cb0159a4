// Standard output and the log.
#pragma once

#include <string_view>

#include "allot/log.h"
#include "cli/arguments.h"

namespace allot::cli {

// Warnings and errors to standard error, for use before the arguments are known.
Log PlainLog();
// At the level of -v, -q or ALLOT_LOG_LEVEL, and to --log-file too.
Result<Log> OpenLog(const Arguments& arguments);

Status Print(std::string_view text);

}  // namespace allot::cli
