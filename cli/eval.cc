#include "allot/tools/eval.h"

#include <filesystem>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "core/error.h"

namespace allot::cli {
namespace {

class EvalCommand final : public Command {
 public:
  Help help() const override {
    return {"eval", "Measure accuracy on your own data, beside size and time",
            "  allot eval float.tflite int8.tflite --data validation/ --labels labels.txt --html eval.html\n"
            "  allot eval float.tflite int8.tflite --data val2017/ --annotations instances.json --max-drop 1"};
  }

  void Declare(Flags& flags) override {
    flags.Texts("MODEL", "", paths_, "The models. The others are held against the first").Many().Required();
    loader_.DeclareOptions(flags);
    flags.Group("Data");
    flags.Text("--data", "DIR|FILE", eval_.data, "Class folders, pictures with YOLO or COCO labels or none, or a list")
        .Required();
    flags.Text("--annotations", "FILE", eval_.annotations, "The COCO file. Default: the one under --data");
    flags.Text("--labels", "FILE", labels_, "The models' classes, to match folders and categories by name");
    flags.Switch("--agreement", eval_.ignore_truth, "Ignore any labels, and score against the first model")
        .Excludes("--annotations");
    flags.Integer("--limit", eval_.max_samples, 1, INT32_MAX, "Use at most this many samples, evenly spread");
    inputs_.DeclarePictures(flags);
    placement_.Declare(flags);
    flags.Group("Checks");
    flags.Number("--max-drop", eval_.max_drop, 0, 100, "Fail if a model loses more percentage points than this");
    DeclareJson(flags, json_);
    flags.Text("--csv", "FILE", csv_, "Write the table");
    flags.Text("--html", "FILE", html_, "Write a page with accuracy against time, and where the models differ most");
  }

  Status Execute(const Log& log) override {
    ALLOT_REQUIRE(placement_.plan_files.empty() && placement_.save_plan.empty() && placement_.save_graph.empty() &&
                      placement_.options.signature.empty(),
                  kInvalidArgument,
                  "--plan, --save-plan, --save-graph and --signature are for commands with one model");
    ALLOT_REQUIRE(!eval_.max_drop || paths_.size() > 1, kInvalidArgument, "--max-drop needs a second model");
    ALLOT_TRY(inputs_.CheckPictures());
    ALLOT_ASSIGN(const EvalReport report, Measure(log));
    for (const std::string& problem : report.unreadable) log.Write(LogLevel::kWarning, "left out: " + problem);
    for (const std::string& warning : report.warnings) log.Write(LogLevel::kWarning, warning);
    ALLOT_TRY(Print(json_ ? EvalJson(report) : EvalText(report)));

    OutputFiles files;
    for (const std::string& input : paths_) files.Protect(input);
    for (const std::string& input : {eval_.data, eval_.annotations, labels_}) files.Protect(input);
    if (!csv_.empty()) ALLOT_TRY(files.Add(csv_, EvalCsv(report)));
    if (!html_.empty()) ALLOT_TRY(files.Add(html_, EvalHtml(report, "Accuracy on " + eval_.data)));
    ALLOT_TRY(files.Commit());
    return CheckDrop(report);
  }

 private:
  Result<EvalReport> Measure(const Log& log) const {
    ProgressLine progress(log);
    ALLOT_ASSIGN(const Options options, placement_.Resolve(progress.Around(log)));
    std::vector<EvalModel> models;
    ModelArguments loader = loader_;
    for (const std::string& path : paths_) {
      loader.path = path;
      ALLOT_ASSIGN(Model model, loader.Load(log));
      std::error_code is_pipe;
      const uintmax_t bytes = std::filesystem::file_size(path, is_pipe);
      models.push_back({path, std::move(model), is_pipe ? 0 : bytes});
    }
    EvalOptions eval = eval_;
    eval.picture = inputs_.picture;
    if (!labels_.empty()) {
      ALLOT_ASSIGN(eval.labels, Labels::Load(labels_));
    }
    eval.progress = [&](std::string_view activity, double done) { progress.Show(activity, done); };
    return Evaluate(models, eval, options);
  }

  std::vector<std::string> paths_;
  ModelArguments loader_;
  InputArguments inputs_;
  PlacementArguments placement_;
  EvalOptions eval_;
  std::string labels_;
  bool json_ = false;
  std::string csv_;
  std::string html_;
};

}  // namespace

std::unique_ptr<Command> MakeEval() { return std::make_unique<EvalCommand>(); }

}  // namespace allot::cli
