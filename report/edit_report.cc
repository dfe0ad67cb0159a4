// What the commands that write models print.
#include <fmt/core.h>

#include "allot/tools/edit.h"
#include "core/graph.h"
#include "core/text.h"
#include "report/json.h"
#include "report/table.h"

namespace allot {
namespace {

size_t OperatorCount(const Model& model) { return model.module().graphs[0].nodes.size(); }

}  // namespace

std::string WrittenModelsText(std::span<const WrittenModel> files) {
  std::string text;
  for (const auto& [path, model] : files) {
    Table table("lll");
    for (const TensorInfo& input : model.inputs())
      table.Add({"input", std::string(ShortName(input.name)), ToString(input)});
    for (const TensorInfo& output : model.outputs())
      table.Add({"output", std::string(ShortName(output.name)), ToString(output)});
    text += fmt::format("Wrote {}, {}\n{}", Printable(path), Counted(OperatorCount(model), "operator"), table.Render());
  }
  return text;
}

std::string WrittenModelsJson(std::span<const WrittenModel> files) {
  const auto describe = [](const WrittenModel& file) -> Json {
    return {{"path", file.path},
            {"operators", OperatorCount(file.model)},
            {"inputs", ListOf(file.model.inputs(), TensorJson)},
            {"outputs", ListOf(file.model.outputs(), TensorJson)}};
  };
  return Dump({{"kind", "allot-edit"}, {"format", 1}, {"models", ListOf(files, describe)}});
}

}  // namespace allot
