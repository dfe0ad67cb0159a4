#include "cli/commands.h"

#include <algorithm>

#include "allot/allot.h"
#include "allot/tools/output_files.h"
#include "allot/tools/report.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/error.h"
#include "core/text.h"

namespace allot::cli {
namespace {

Result<Model> LoadModel(const Arguments& arguments) {
  std::vector<CustomOperator> operators;
  for (const std::string& path : arguments.custom_ops) {
    ALLOT_ASSIGN(const std::vector<CustomOperator> loaded, LoadCustomOperators(path));
    operators.insert(operators.end(), loaded.begin(), loaded.end());
  }
  return Model::Load(arguments.model, arguments.options.log, operators);
}

Result<std::vector<LoadedInput>> ReadInputs(const Model& model, const Arguments& arguments) {
  ALLOT_ASSIGN(const Signature signature, model.FindSignature(arguments.options.signature));
  // Metadata lists the main graph's inputs by position, and a signature may have another order.
  const bool metadata_fits = signature.key.empty() || (model.signatures().size() == 1 && signature.inputs.size() == 1);
  return LoadInputs(signature.inputs, metadata_fits ? model.metadata("TFLITE_METADATA") : std::span<const std::byte>(),
                    arguments.inputs, arguments.picture, arguments.seed);
}

// The input that findings refer to: the picture if there is one.
const LoadedInput* MainInput(std::span<const LoadedInput> inputs) {
  const auto picture = std::ranges::find_if(inputs, [](const LoadedInput& input) { return input.picture.has_value(); });
  return picture != inputs.end() ? &*picture : inputs.data();
}

Status WriteFiles(const Arguments& arguments, const RunReport& run) {
  OutputFiles files;
  if (!arguments.draw.empty()) {
    ALLOT_ASSIGN(const Picture drawn, Draw(MainInput(run.inputs)->picture->original, run.findings));
    ALLOT_ASSIGN(const auto contents, EncodePicture(drawn, arguments.draw));
    ALLOT_TRY(files.Add(arguments.draw, contents));
  }
  for (size_t i = 0; i < run.outputs.size() && !arguments.output_dir.empty(); ++i) {
    ALLOT_ASSIGN(const auto contents, EncodeNpy(run.outputs[i]));
    ALLOT_TRY(files.Add(fmt::format("{}/output_{}.npy", arguments.output_dir, i), contents));
  }
  return files.Commit();
}

Status Run(const Model& model, const Arguments& arguments) {
  ALLOT_ASSIGN(const std::vector<LoadedInput> inputs, ReadInputs(model, arguments));
  const LoadedInput* main_input = MainInput(inputs);
  ALLOT_REQUIRE(arguments.draw.empty() || (main_input && main_input->picture), kInvalidInput,
                "--draw needs a picture to draw on; give one with --input");
  std::optional<Labels> labels;
  if (!arguments.labels.empty()) {
    ALLOT_ASSIGN(labels, Labels::Load(arguments.labels));
  }

  ALLOT_ASSIGN(Session session, CreateSession(model, arguments.options, inputs));
  Profile profile;
  ALLOT_TRY(RunInterruptibly(session, profile));

  std::vector<TensorView> outputs;
  outputs.reserve(session.output_count());
  for (size_t i = 0; i < session.output_count(); ++i) outputs.push_back(session.output(i));
  ALLOT_ASSIGN(const Findings findings,
               Interpret(outputs, labels ? &*labels : nullptr, main_input, arguments.findings));
  if (!findings.label_warning.empty()) arguments.options.log.Write(LogLevel::kWarning, findings.label_warning);

  const RunReport report = {inputs, outputs, findings, session.plan(), profile};
  ALLOT_TRY(WriteFiles(arguments, report));
  return Print(arguments.json ? RunJson(report) : RunText(report));
}

Status ExplainPlacement(const Model& model, const Arguments& arguments) {
  ALLOT_ASSIGN(const Plan plan, Explain(model, arguments.options));
  ALLOT_TRY(Print(arguments.json ? PlanJson(plan) : PlanText(plan)));
  return CheckPlan(plan, arguments.options);
}

Status TimePlans(const Model& model, const Arguments& arguments) {
  ALLOT_ASSIGN(const std::vector<LoadedInput> inputs, ReadInputs(model, arguments));
  ALLOT_ASSIGN(const std::vector<BenchResult> results, Bench(model, arguments.options, inputs, arguments.bench));
  return Print(arguments.json ? BenchJson(results) : BenchText(results));
}

Status ListOperators(const Arguments& arguments) {
  ALLOT_ASSIGN(std::vector<DelegateSupportInfo> tables, DescribeSupport(arguments.options));
  if (!arguments.op.empty()) {
    std::vector<std::string> all_types;
    for (const OperatorSupportInfo& op : tables.back().operators) all_types.push_back(op.type);
    for (DelegateSupportInfo& table : tables) {
      std::erase_if(table.operators,
                    [&](const OperatorSupportInfo& op) { return ToLower(op.type) != ToLower(arguments.op); });
    }
    ALLOT_REQUIRE(!tables.back().operators.empty(), kUnsupported, "Allot has no operator '{}'{}", arguments.op,
                  Suggestion(arguments.op, all_types));
  }
  if (arguments.markdown) return Print(SupportMarkdown(tables));
  return Print(arguments.json ? SupportJson(tables) : SupportText(tables, !arguments.op.empty()));
}

}  // namespace

Status Execute(const Arguments& arguments) {
  const Log& log = arguments.options.log;
  ALLOT_ASSIGN(const std::string setup, DescribeSetup(arguments.options));
  log.Write(LogLevel::kInfo, setup);
  if (arguments.command == Command::kOps) return ListOperators(arguments);

  ALLOT_ASSIGN(const Model model, LoadModel(arguments));
  if (arguments.command == Command::kExplain) return ExplainPlacement(model, arguments);
  if (arguments.command == Command::kBench) return TimePlans(model, arguments);
  return Run(model, arguments);
}

}  // namespace allot::cli
