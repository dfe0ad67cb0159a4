// The commands. Each is a file that declares its options and calls the libraries.
#pragma once

#include <memory>
#include <string>

#include "cli/console.h"
#include "cli/flags.h"

namespace allot::cli {

class Command {
 public:
  struct Help {
    std::string name;
    std::string summary;
    std::string examples;
  };

  virtual ~Command() = default;

  virtual Help help() const = 0;
  virtual void Declare(Flags& flags) = 0;
  virtual Status Execute(const Log& log) = 0;

  LogArguments logging;  // Every command has these.
};

std::unique_ptr<Command> MakeRun();
std::unique_ptr<Command> MakeExplain();
std::unique_ptr<Command> MakeBench();
std::unique_ptr<Command> MakeCompare();
std::unique_ptr<Command> MakeEval();
std::unique_ptr<Command> MakeOps();
std::unique_ptr<Command> MakeDevices();
std::unique_ptr<Command> MakeFix();
std::unique_ptr<Command> MakeConvert();
std::unique_ptr<Command> MakeCut();
std::unique_ptr<Command> MakeJoin();
std::unique_ptr<Command> MakePostprocess();

}  // namespace allot::cli
