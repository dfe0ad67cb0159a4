#include <filesystem>
#include <sstream>

#include "allot/tools/diagnosis.h"
#include "allot/tools/fix.h"
#include "allot/tools/page.h"
#include "allot/tools/quantize.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/vendor_log.h"
#include "core/error.h"

namespace allot::cli {
namespace {

// --npu may list several chips. The path of a profile may have commas of its own.
Result<std::vector<std::string>> ChipsOf(const std::string& typed) {
  std::error_code ignored;
  if (typed.empty() || std::filesystem::exists(typed, ignored)) return std::vector{typed};
  std::vector<std::string> chips;
  std::istringstream list(typed);
  for (std::string chip; std::getline(list >> std::ws, chip, ',');) {
    ALLOT_REQUIRE(!chip.empty(), kInvalidArgument, "--npu has an empty name in '{}'", typed);
    chips.push_back(chip);
  }
  ALLOT_REQUIRE(!chips.empty(), kInvalidArgument, "--npu names no chip");
  return chips;
}

class ExplainCommand final : public Command {
 public:
  Help help() const override {
    return {"explain", "Place a model without running it: what falls back, why, what that costs and what to change",
            "  allot explain model.tflite --npu rk3588 --budget-ms 10\n"
            "  allot explain model.tflite --npu rk3588,edgetpu,ethos-u65\n"
            "  allot explain model.tflite --npu rk3588 --baseline earlier.json --csv fallbacks.csv\n"
            "  allot explain model.tflite --vendor-log convert.log"};
  }

  void Declare(Flags& flags) override {
    model_.Declare(flags);
    placement_.Declare(flags);
    flags
        .Choice(
            "--assume", {std::begin(kQuantizeModeNames), std::end(kQuantizeModeNames)},
            [this](size_t mode) { assumed_ = static_cast<QuantizeMode>(mode); },
            "Place a float32 model as if it were quantized, without calibration")
        .Excludes("--save-plan")
        .Excludes("--save-graph");
    flags.Group("Checks");
    flags.Number("--budget-ms", budget_ms_, 0, 1e9, "Fail if the estimated time is above this");
    flags.Text("--baseline", "FILE", checks_.baseline, "Fail on a fallback that this earlier --json output lacks");
    DeclareJson(flags, json_);
    flags.Switch("--all", sections_.all_causes, "Give every cause and every node in full");
    flags.Switch("--operators", sections_.operators, "List every operator and segment");
    flags.Switch("--layers", sections_.layers, "Add RKNN's layer table and time ranking");
    flags.Switch("--audit", sections_.audit, "Add the quantization audit: tiers, float breaks and shared scales");
    flags.Switch("--memory", sections_.memory, "Add the arena's plan, and what is alive at its peak");
    flags.Text("--csv", "FILE", csv_, "Write a record of every refused node");
    flags.Text("--html", "FILE", html_, "Write a page with the graph, the timeline and the causes");
    vendor_log_.Declare(flags, {"--save-plan", "--save-graph", "--budget-ms", "--baseline", "--all", "--operators",
                                "--layers", "--audit", "--memory", "--csv", "--html", "--assume"});
  }

  Status Execute(const Log& log) override {
    if (!vendor_log_.path.empty()) return vendor_log_.Execute(model_, placement_, json_, log);
    ALLOT_REQUIRE(!model_.path.empty(), kInvalidArgument, "give a MODEL or --vendor-log; see `allot explain --help`");
    ALLOT_ASSIGN(const std::vector<Options> chips, OptionsForEachChip(log));
    ALLOT_ASSIGN(Model model, model_.Load(log));
    if (assumed_) {
      ALLOT_ASSIGN(model, AssumeQuantized(model, *assumed_));
      const bool has_scales = *assumed_ == QuantizeMode::kInt8 || *assumed_ == QuantizeMode::kInt16x8;
      log.Write(LogLevel::kWarning,
                fmt::format("placed as if it were {}{}; `allot convert --quantize` makes the real model",
                            kQuantizeModeNames[static_cast<int>(*assumed_)],
                            has_scales ? ". The scales are made up, so this says nothing about accuracy" : ""));
    }
    if (budget_ms_) checks_.budget_us = *budget_ms_ * 1000;
    std::vector<Diagnosis> diagnoses;
    for (const Options& options : chips) {
      ALLOT_ASSIGN(diagnoses.emplace_back(), Diagnose(model, options, checks_));
      ALLOT_TRY(MarkFixable(model, diagnoses.back()));
    }
    ALLOT_TRY(Print(json_ ? DiagnosisJson(diagnoses, sections_) : DiagnosisText(diagnoses, sections_)));

    // Reports are written even if a check fails, which is when they are wanted most.
    const Status checked = CheckDiagnoses(diagnoses, chips[0]);
    OutputFiles files;
    files.Protect(model_.path);
    if (!csv_.empty()) ALLOT_TRY(files.Add(csv_, DiagnosisCsv(diagnoses)));
    const std::string title = std::filesystem::path(model_.path).filename().string();
    if (!html_.empty()) ALLOT_TRY(files.Add(html_, DiagnosisHtml(diagnoses, title)));
    if (checked.ok()) ALLOT_TRY(placement_.Save(model, diagnoses[0].plan, chips[0], files));
    ALLOT_TRY(placement_.SaveGraph(model, model_.path, chips[0], {}, files));
    ALLOT_TRY(files.Commit());
    return checked;
  }

 private:
  Result<std::vector<Options>> OptionsForEachChip(const Log& log) const {
    ALLOT_ASSIGN(const std::vector<std::string> chips, ChipsOf(placement_.options.npu));
    ALLOT_REQUIRE(chips.size() == 1 || placement_.save_plan.empty(), kInvalidArgument,
                  "--save-plan saves one chip's plan, and --npu names {}", chips.size());
    // The warnings of several chips would run together, and the report has all that they say.
    Log each = log;
    if (chips.size() > 1 && log.level == LogLevel::kWarning) each.level = LogLevel::kError;
    std::vector<Options> options;
    PlacementArguments placement = placement_;
    for (const std::string& chip : chips) {
      placement.options.npu = chip;
      ALLOT_ASSIGN(options.emplace_back(), placement.Resolve(each));
    }
    return options;
  }

  ModelArguments model_;
  PlacementArguments placement_;
  VendorLogArguments vendor_log_;
  std::optional<QuantizeMode> assumed_;
  std::optional<double> budget_ms_;
  DiagnosisOptions checks_;
  DiagnosisSections sections_;
  bool json_ = false;
  std::string csv_;
  std::string html_;
};

}  // namespace

std::unique_ptr<Command> MakeExplain() { return std::make_unique<ExplainCommand>(); }

}  // namespace allot::cli
