#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <map>

#include "allot/allot.h"

namespace allot::cli {
namespace {

// CLI11 lets a list swallow the words after it, the model among them. These take one word each time they occur.
template <typename T>
CLI::Option* AddRepeatable(CLI::App& command, const std::string& name, std::vector<T>& values,
                           const std::string& help) {
  return command.add_option(name, values, help)->allow_extra_args(false);
}

// What CLI11 lets through, but makes no sense.
std::string FindMistake(const Arguments& arguments) {
  const PictureOptions& picture = arguments.picture;
  for (const std::vector<float>* values : {&picture.mean, &picture.stddev}) {
    const bool finite = std::ranges::all_of(*values, [](float value) { return std::isfinite(value); });
    if (!finite || values->size() == 2 || values->size() > 3) return "--mean and --std take one number or three";
  }
  if (std::ranges::count(picture.stddev, 0.0F) != 0) return "--std cannot be 0";
  if (std::isnan(arguments.findings.min_detection_score)) return "--score takes a number";
  if (std::isnan(arguments.bench.min_seconds)) return "--seconds takes a number";
  if (arguments.draw.empty()) return "";
  const auto trial = EncodePicture(*Picture::Black(1, 1), arguments.draw);
  return trial.ok() ? "" : trial.error().message;
}

void AddModel(CLI::App& command, Arguments& arguments) {
  command.add_option("MODEL", arguments.model, "A .tflite file")->required()->type_name("");
  command
      .add_option("--signature", arguments.options.signature,
                  "Use this signature, and its names for inputs and outputs")
      ->type_name("KEY");
  AddRepeatable(command, "--custom-ops", arguments.custom_ops, "A shared library with custom operators")
      ->type_name("FILE");
}

void AddDelegates(CLI::App& command, Options& options) {
  AddRepeatable(command, "--delegates", options.delegates,
                "Most preferred first: npu, opencl (or gpu), xnnpack (or cpu), or none.\n"
                "The portable kernels always come last. Default gpu,cpu; with --npu, npu,cpu")
      ->delimiter(',')
      ->type_name("LIST")
      ->group("Placement");
  command.add_option("--npu", options.npu, "The simulated chip: rk3588, or a TOML profile")
      ->check([](const std::string& name) { return name.empty() ? "it is empty" : ""; })
      ->type_name("PROFILE")
      ->group("Placement");
}

void AddPlacement(CLI::App& command, Options& options) {
  AddDelegates(command, options);
  command.add_option("--policy", "priority: each operator goes to the first delegate that takes it")
      ->check(CLI::IsMember({"priority"}, CLI::ignore_case).description(""))
      ->type_name("POLICY")
      ->group("Placement");
  command.add_flag("--allow-fp16", options.allow_fp16, "Let float32 operators run on the NPU, in half precision")
      ->group("Placement");
  command.add_flag("--strict", options.strict, "Fail if an operator leaves the first delegate")->group("Placement");
  AddRepeatable(command, "--allow-fallback", options.allow_fallback,
                "Exempt an operator type or a node name from --strict")
      ->type_name("GLOB")
      ->group("Placement");
  command.add_flag_callback(
             "--no-optimize", [&options] { options.optimize = false; }, "Fold, remove and fuse nothing")
      ->group("Placement");
  command.add_option("--threads", options.threads, "Default: by the model's size, up to 4")
      ->check(CLI::Range(1, 256).description(""))
      ->type_name("N")
      ->group("Placement");
}

void AddInputs(CLI::App& command, Arguments& arguments) {
  const std::map<std::string, ResizeMode> modes = {
      {"stretch", ResizeMode::kStretch}, {"letterbox", ResizeMode::kLetterbox}, {"crop", ResizeMode::kCrop}};
  AddRepeatable(command, "--input", arguments.inputs,
                "A .npy, .bin, JPEG or PNG file, once for each input. Default: random data")
      ->type_name("[NAME=]FILE")
      ->group("Inputs");
  command.add_option("--seed", arguments.seed, "For the random data")
      ->check(CLI::Range(0.0, 0x1p64).description(""))
      ->type_name("N")
      ->group("Inputs");
  AddRepeatable(command, "--mean", arguments.picture.mean, "A picture becomes (byte - mean) / std; one value, or three")
      ->delimiter(',')
      ->type_name("LIST")
      ->group("Inputs");
  AddRepeatable(command, "--std", arguments.picture.stddev,
                "Both default to the model's metadata, or else suit the input's type")
      ->delimiter(',')
      ->type_name("LIST")
      ->group("Inputs");
  command.add_flag("--bgr", arguments.picture.bgr, "The model takes blue, green, red")->group("Inputs");
  command
      .add_option_function<std::string>(
          "--resize", [modes, &arguments](const std::string& mode) { arguments.picture.resize = modes.at(mode); },
          "How a picture gets the input's size: stretch (default), letterbox or crop")
      ->transform(CLI::IsMember(modes, CLI::ignore_case).description(""))
      ->type_name("MODE")
      ->group("Inputs");
}

void AddOutputAndLog(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print one JSON document")->group("Output");
  const auto raise = [&arguments](int64_t count) {
    arguments.log_level = count > 1 ? LogLevel::kDebug : LogLevel::kInfo;
  };
  CLI::Option* verbose =
      command.add_flag_function("-v,--verbose", raise, "Log every placement; twice, every remedy too")->group("Log");
  command.add_flag_callback(
             "-q,--quiet", [&arguments] { arguments.log_level = LogLevel::kError; }, "Log only errors")
      ->excludes(verbose)
      ->group("Log");
  command.add_option("--log-file", arguments.log_file, "Append the log to this file too")
      ->type_name("FILE")
      ->group("Log");
}

CLI::App& AddCommand(CLI::App& app, Arguments& arguments, Command command, const std::string& name,
                     const std::string& summary, const std::string& examples) {
  return *app.add_subcommand(name, summary)->footer("Examples:\n" + examples)->callback([&arguments, command] {
    arguments.command = command;
  });
}

void AddRun(CLI::App& app, Arguments& arguments) {
  CLI::App& run =
      AddCommand(app, arguments, Command::kRun, "run", "Run a model once, and show its results and where the time went",
                 "  allot run model.tflite --input cat.jpg --labels labels.txt\n"
                 "  allot run model.tflite --delegates npu,gpu,cpu -v --output-dir out");
  AddModel(run, arguments);
  AddInputs(run, arguments);
  AddPlacement(run, arguments.options);
  run.add_option("--output-dir", arguments.output_dir, "Write output_0.npy, output_1.npy, ... here")
      ->type_name("DIR")
      ->group("Output");
  run.add_option("--labels", arguments.labels, "Class names, one a row or as `index name`")
      ->type_name("FILE")
      ->group("Output");
  run.add_option("--draw", arguments.draw, "Paint detections or a mask on the picture, as .png or .jpg")
      ->type_name("FILE")
      ->group("Output");
  run.add_option("--top", arguments.findings.top_classes, "How many classes to show. Default 5")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N")
      ->group("Output");
  run.add_option("--score", arguments.findings.min_detection_score,
                 "The lowest score of a detection to show. Default 0.3")
      ->type_name("X")
      ->group("Output");
  AddOutputAndLog(run, arguments);
}

void AddExplain(CLI::App& app, Arguments& arguments) {
  CLI::App& explain = AddCommand(app, arguments, Command::kExplain, "explain",
                                 "Place a model without running it: where each operator goes, why, and what to change",
                                 "  allot explain model.tflite --npu rk3588\n"
                                 "  allot explain model.tflite --npu rk3588 --strict --allow-fallback 'head/*'");
  AddModel(explain, arguments);
  AddPlacement(explain, arguments.options);
  AddOutputAndLog(explain, arguments);
}

void AddBench(CLI::App& app, Arguments& arguments) {
  CLI::App& bench = AddCommand(app, arguments, Command::kBench, "bench",
                               "Time each delegate and the whole plan, or the plan of --delegates",
                               "  allot bench model.tflite\n"
                               "  allot bench model.tflite --delegates gpu,cpu --threads 2 --json");
  AddModel(bench, arguments);
  bench.add_option("--runs", arguments.bench.min_runs, "The fewest runs of each plan. Default 10")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
  bench.add_option("--seconds", arguments.bench.min_seconds, "The least time for each plan. Default 1")
      ->check(CLI::Range(0.0, 86'400.0).description(""))
      ->type_name("X");
  AddInputs(bench, arguments);
  AddPlacement(bench, arguments.options);
  AddOutputAndLog(bench, arguments);
}

void AddOps(CLI::App& app, Arguments& arguments) {
  CLI::App& ops = AddCommand(app, arguments, Command::kOps, "ops", "List what each delegate supports, by precision",
                             "  allot ops\n"
                             "  allot ops resize_bilinear --delegates npu");
  ops.add_option("OPERATOR", arguments.op, "Show this operator's rules")->type_name("");
  AddDelegates(ops, arguments.options);
  AddOutputAndLog(ops, arguments);
  ops.add_flag("--markdown", arguments.markdown, "Print the table as Markdown")->excludes("--json")->group("Output");
}

}  // namespace

Result<std::optional<Arguments>> ParseArguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app(
      "Allot runs .tflite models across a simulated NPU, an OpenCL GPU and the CPU, and says why each operator runs "
      "where it does.",
      "allot");
  app.set_version_flag("--version", "allot " + std::string(Version()));
  app.footer(
      "`allot COMMAND --help` lists a command's options.\n"
      "Exit status: 0 done; 1 the model, an input or a check failed; 2 an unknown or malformed option.");
  app.require_subcommand(0, 1);
  for (const auto add : {AddRun, AddExplain, AddBench, AddOps}) add(app, arguments);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::optional<Arguments>();
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    return Error{ErrorCode::kInvalidArgument, std::string(error.what()) + "; see `allot " + command + "--help`"};
  }
  if (app.get_subcommands().empty()) {
    return Error{ErrorCode::kInvalidArgument, "give a command: run, explain, bench or ops; see `allot --help`"};
  }
  if (std::string mistake = FindMistake(arguments); !mistake.empty())
    return Error{ErrorCode::kInvalidArgument, std::move(mistake)};
  return std::optional(std::move(arguments));
}

}  // namespace allot::cli
