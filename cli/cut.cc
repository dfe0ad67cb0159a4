#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/model_files.h"
#include "core/error.h"

namespace allot::cli {
namespace {

class Cut final : public Command {
 public:
  Help help() const override {
    return {"cut", "Keep the part of a model between some of its tensors",
            "  allot cut model.tflite --outputs features -o backbone.tflite --rest head.tflite\n"
            "  allot cut ssd.tflite --at head -o backbone.tflite --save-constant anchors=anchors.npy"};
  }

  void Declare(Flags& flags) override {
    model_.Declare(flags).Required();
    flags.Texts("--inputs", "LIST", inputs_, "The tensors to begin at. Default: the model's inputs").List();
    flags.Texts("--outputs", "LIST", outputs_, "The tensors to end at. Default: the model's outputs").List();
    flags.Choice(
             "--at", {"head"}, [this](size_t) { at_head_ = true; }, "End at a detector's raw heads")
        .Excludes("--outputs");
    DeclareJson(flags, json_);
    flags.Text("-o,--output", "FILE", output_, "Write the part that is kept");
    flags.Text("--rest", "FILE", rest_, "Write the part that is removed, so that `allot join` can undo the cut");
    flags.Texts("--save-constant", "NAME=FILE", constants_, "Write a constant of the model as .npy");
  }

  Status Execute(const Log& log) override {
    ALLOT_REQUIRE(!output_.empty() || (!constants_.empty() && rest_.empty()), kInvalidArgument, "--output is required");
    ALLOT_ASSIGN(const Model model, model_.Load(log));
    if (at_head_) {
      ALLOT_ASSIGN(outputs_, FindHeads(model));
    }
    ModelFiles files({model_.path});
    for (const std::string& argument : constants_) {
      const size_t equals = argument.rfind('=');
      ALLOT_REQUIRE(equals != std::string::npos && equals + 1 < argument.size(), kInvalidArgument,
                    "--save-constant takes NAME=FILE, not '{}'", argument);
      ALLOT_ASSIGN(const Array constant, ReadConstant(model, argument.substr(0, equals)));
      ALLOT_ASSIGN(const auto contents, EncodeNpy(constant.view()));
      ALLOT_TRY(files.Add(argument.substr(equals + 1), contents));
    }
    if (!rest_.empty()) {
      ALLOT_REQUIRE(inputs_.empty() != outputs_.empty(), kInvalidArgument,
                    "--rest needs a cut in one place: --inputs, --outputs or --at");
      ALLOT_ASSIGN(const ModelHalves halves, SplitModel(model, inputs_.empty() ? outputs_ : inputs_));
      ALLOT_TRY(files.Add(inputs_.empty() ? output_ : rest_, halves.front));
      ALLOT_TRY(files.Add(inputs_.empty() ? rest_ : output_, halves.back));
    } else if (!output_.empty()) {
      ALLOT_ASSIGN(const Model part,
                   inputs_.empty() && outputs_.empty() ? Result(model) : CutModel(model, inputs_, outputs_));
      ALLOT_TRY(files.Add(output_, part));
    }
    return files.Finish(json_);
  }

 private:
  ModelArguments model_;
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
  bool at_head_ = false;
  bool json_ = false;
  std::string output_;
  std::string rest_;
  std::vector<std::string> constants_;
};

}  // namespace

std::unique_ptr<Command> MakeCut() { return std::make_unique<Cut>(); }

}  // namespace allot::cli
