#include <csignal>

#include "cli/command.h"
#include "core/error.h"
#include "core/guard.h"

namespace allot::cli {
namespace {

// `log` becomes the one that the arguments ask for, once they are known.
Status Main(int argc, const char* const* argv, Log& log) {
  const std::unique_ptr<Command> commands[] = {MakeRun(),     MakeExplain(), MakeBench(),   MakeCompare(),
                                               MakeEval(),    MakeOps(),     MakeDevices(), MakeFix(),
                                               MakeConvert(), MakeCut(),     MakeJoin(),    MakePostprocess()};
  ALLOT_ASSIGN(Command * command, ParseArguments(argc, argv, commands));
  if (!command) return {};
  ALLOT_ASSIGN(log, command->logging.Open());
  return command->Execute(log);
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
