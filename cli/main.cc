#include <csignal>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "core/error.h"
#include "core/guard.h"

namespace allot::cli {
namespace {

// `log` becomes the one that the arguments ask for, once they are known.
Status Main(int argc, const char* const* argv, Log& log) {
  ALLOT_ASSIGN(std::optional<Arguments> arguments, ParseArguments(argc, argv));
  if (!arguments) return {};
  ALLOT_ASSIGN(log, OpenLog(*arguments));
  arguments->options.log = log;
  return Execute(*arguments);
}

}  // namespace
}  // namespace allot::cli

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  allot::Log log = allot::cli::PlainLog();
  const allot::Status status = allot::Guarded([&] { return allot::cli::Main(argc, argv, log); });
  if (status.ok()) return 0;
  log.Write(status.error());
  return status.error().code == allot::ErrorCode::kInvalidArgument ? 2 : 1;
}
