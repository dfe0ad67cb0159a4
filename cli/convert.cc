#include "allot/tools/quantize.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/model_files.h"
#include "cli/progress.h"
#include "core/error.h"

namespace allot::cli {
namespace {

class ConvertCommand final : public Command {
 public:
  Help help() const override {
    return {"convert", "Write a model as .tflite, as it is or quantized",
            "  allot convert model.onnx -o model.tflite\n"
            "  allot convert model.onnx -o int8.tflite --quantize int8 --calibration pictures/\n"
            "  allot convert model.tflite -o mixed.tflite --quantize int8 --calibration list.txt --max-error 0.02"};
  }

  void Declare(Flags& flags) override {
    model_.Declare(flags).Required();
    flags.Text("--signature", "KEY", options_.signature, "Convert this signature's graph. Default: the main one");
    flags.Group("Quantization");
    flags.Choice(
        "--quantize", {std::begin(kQuantizeModeNames), std::end(kQuantizeModeNames)},
        [this](size_t mode) { mode_ = static_cast<QuantizeMode>(mode); }, "The first two need --calibration");
    static constexpr DataType kEnds[] = {DataType::kFloat32, DataType::kInt8, DataType::kUInt8, DataType::kInt16};
    flags
        .Choice(
            "--io-type", {"float32", "int8", "uint8", "int16"},
            [this](size_t type) { quantize_.io_type = kEnds[type]; }, "Of the inputs and outputs. Default float32")
        .Needs("--quantize");
    flags.Texts("--keep-float", "GLOB", quantize_.keep_float, "Leave an operator type or a node name in float32")
        .Needs("--quantize");
    flags
        .Number("--max-error", quantize_.max_error, 0, 1,
                "Leave layers in float32 until no output channel is off by more than this fraction of its peak")
        .Needs("--quantize");
    flags.Text("--npu", "PROFILE", options_.npu, "Have --max-error pick what is fastest on this chip")
        .Needs("--quantize");
    flags.Group("Calibration");
    flags
        .Text("--calibration", "DIR|FILE", quantize_.calibration,
              "A folder or a list of pictures or .npy files, or one array of samples")
        .Needs("--quantize");
    flags
        .Choice(
            "--method", {std::begin(kCalibrationMethodNames), std::end(kCalibrationMethodNames)},
            [this](size_t method) { method_ = static_cast<CalibrationMethod>(method); },
            "How a tensor's range follows from its values. Default min-max")
        .Needs("--calibration");
    flags.Number("--percentile", percentile_, 50, 100, "Use that method, with this bound. Default 99.999")
        .Needs("--calibration");
    flags.Integer("--limit", quantize_.max_samples, 1, INT32_MAX, "Use at most this many samples, evenly spread");
    flags.Integer("--threads", options_.threads, 1, 256, "Default: all processors");
    inputs_.DeclarePictures(flags);
    DeclareJson(flags, json_);
    flags.Text("-o,--output", "FILE", output_, "The .tflite file to write").Required();
  }

  Status Execute(const Log& log) override {
    ALLOT_TRY(inputs_.CheckPictures());
    ALLOT_TRY(DescribeSetup(options_));
    ALLOT_ASSIGN(const Model model, model_.Load(log));
    if (model.signatures().size() > 1 && options_.signature.empty())
      log.Write(LogLevel::kWarning, "the model has several signatures, and only one is converted; see --signature");
    ModelFiles files({model_.path, quantize_.calibration, options_.npu});
    if (!mode_) {
      ALLOT_ASSIGN(const Model simplified, SimplifyModel(model, options_));
      ALLOT_TRY(files.Add(output_, simplified));
      return files.Finish(json_);
    }
    ALLOT_ASSIGN(const QuantizeReport report, QuantizeAsAsked(model, log));
    for (const std::string& problem : report.unreadable) log.Write(LogLevel::kWarning, "left out: " + problem);
    for (const std::string& warning : report.warnings) log.Write(LogLevel::kWarning, warning);
    ALLOT_TRY(files.Add(output_, report.model));
    ALLOT_TRY(Print(json_ ? QuantizeJson(report, output_) : QuantizeText(report, output_)));
    return files.Commit();
  }

 private:
  Result<QuantizeReport> QuantizeAsAsked(const Model& model, const Log& log) const {
    QuantizeOptions quantize = quantize_;
    quantize.mode = *mode_;
    quantize.picture = inputs_.picture;
    quantize.method = method_.value_or(percentile_ ? CalibrationMethod::kPercentile : quantize.method);
    ALLOT_REQUIRE(!percentile_ || quantize.method == CalibrationMethod::kPercentile, kInvalidArgument,
                  "--percentile goes only with --method percentile");
    quantize.percentile = percentile_.value_or(quantize.percentile);
    ProgressLine progress(log);
    quantize.progress = [&](std::string_view activity, double done) { progress.Show(activity, done); };
    return Quantize(model, quantize, options_);
  }

  ModelArguments model_;
  InputArguments inputs_;
  Options options_;
  QuantizeOptions quantize_;
  std::optional<QuantizeMode> mode_;
  std::optional<CalibrationMethod> method_;
  std::optional<double> percentile_;
  bool json_ = false;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> MakeConvert() { return std::make_unique<ConvertCommand>(); }

}  // namespace allot::cli
