// The command line, parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "allot/options.h"
#include "allot/tools/bench.h"
#include "allot/tools/findings.h"
#include "allot/tools/inputs.h"

namespace allot::cli {

enum class Command { kRun, kExplain, kBench, kOps };

struct Arguments {
  Command command = Command::kRun;
  std::string model;
  std::vector<std::string> custom_ops;
  Options options;  // Without its log.
  bool json = false;

  std::optional<LogLevel> log_level;
  std::string log_file;

  std::vector<std::string> inputs;
  PictureOptions picture;
  uint64_t seed = 0;

  // run
  std::string output_dir;
  std::string labels;
  std::string draw;
  FindingOptions findings;

  BenchOptions bench;
  std::string op;  // ops
  bool markdown = false;
};

// Nothing if the arguments asked for help or the version, which has then been printed.
Result<std::optional<Arguments>> ParseArguments(int argc, const char* const* argv);

}  // namespace allot::cli
