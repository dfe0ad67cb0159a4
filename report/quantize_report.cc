// What `allot convert --quantize` prints.
#include <fmt/core.h>

#include "allot/tools/edit.h"
#include "allot/tools/quantize.h"
#include "core/text.h"
#include "report/json.h"
#include "report/table.h"

namespace allot {
namespace {

std::string_view ModeOf(const QuantizeReport& report) { return kQuantizeModeNames[static_cast<int>(report.mode)]; }

std::vector<std::string> LabelsOf(const QuantizationAudit& audit, const FloatBreak& found) {
  std::vector<std::string> labels;
  for (const int index : found.operators)
    labels.push_back(NodeLabel(audit.operators[index].type, audit.operators[index].name));
  return labels;
}

size_t NpuSegments(const Plan& plan) { return std::ranges::count(plan.segments, Device::kNpu, &Segment::device); }

std::string ErrorsText(const QuantizeReport& report) {
  if (report.samples == 0) return "\nThe error was not measured; --calibration gives data for that.\n";
  if (report.errors.empty()) return "";
  Table table("lrrl");
  table.Add({"tensor", "cosine", "error", ""});
  for (const OutputError& output : report.errors) {
    table.Add({Abbreviate(output.name), fmt::format("{:.5f}", output.cosine), fmt::format("{:.4f}", output.error),
               output.channel ? fmt::format("in channel {}", *output.channel) : ""});
  }
  return fmt::format("\nAgainst the original, on {} of those\n{}", report.error_samples, table.Render());
}

std::string BreaksText(const QuantizeReport& report) {
  constexpr size_t kMostNamed = 3;
  if (report.mode != QuantizeMode::kInt8 && report.mode != QuantizeMode::kInt16x8) return "";
  if (report.audit.float_breaks.empty()) return "\nNo float breaks.\n";
  Table table("ll");
  for (const FloatBreak& found : report.audit.float_breaks) {
    std::vector<std::string> labels = LabelsOf(report.audit, found);
    if (labels.size() > kMostNamed + 1) {
      labels.resize(kMostNamed);
      labels.push_back(fmt::format("{} more", found.operators.size() - kMostNamed));
    }
    table.Add({std::string(Name(found.kind)), Enumerate(labels, "and")});
  }
  return "\nFloat breaks, which `allot explain --audit` explains\n" + table.Render();
}

}  // namespace

std::string QuantizeText(const QuantizeReport& report, const std::string& path) {
  std::string text = WrittenModelsText({{{path, report.model}}});
  text += fmt::format("\nQuantized to {}, {}", ModeOf(report), FormatBytes(static_cast<double>(report.bytes)));
  if (report.samples > 0) {
    text += fmt::format(", with {}{}, such as\n  {}", Counted(report.samples, "sample"),
                        report.unreadable.empty() ? "" : fmt::format(" ({} left out)", report.unreadable.size()),
                        Printable(report.preprocessing));
  }
  text += "\n";
  Table kept("ll");
  for (const auto& [label, reason] : report.kept) kept.Add({label, reason});
  if (!report.kept.empty()) text += "\nKept in float32\n" + kept.Render();
  text += ErrorsText(report) + BreaksText(report);
  if (report.plan.simulated()) {
    text += fmt::format("\nAbout {} on a simulated {}, with {} on the NPU.\n", FormatDuration(report.plan.estimated_us),
                        Printable(report.plan.chip), Counted(NpuSegments(report.plan), "segment"));
  }
  return text;
}

std::string QuantizeJson(const QuantizeReport& report, const std::string& path) {
  const auto error = [](const OutputError& output) -> Json {
    return {{"tensor", output.name},
            {"cosine", output.cosine},
            {"error", output.error},
            {"channel", OrNull(output.channel)}};
  };
  const auto kept = [](const KeptLayer& layer) -> Json { return {{"node", layer.label}, {"reason", layer.reason}}; };
  const auto float_break = [&](const FloatBreak& found) -> Json {
    return {{"kind", Name(found.kind)}, {"nodes", LabelsOf(report.audit, found)}, {"cause", found.cause}};
  };
  const Json estimate = {{"chip", report.plan.chip},
                         {"total_us", report.plan.estimated_us},
                         {"npu_segments", NpuSegments(report.plan)},
                         {"simulated", true}};
  return Dump({{"kind", "allot-quantize"},
               {"format", 1},
               {"path", path},
               {"mode", ModeOf(report)},
               {"bytes", report.bytes},
               {"inputs", ListOf(report.model.inputs(), TensorJson)},
               {"outputs", ListOf(report.model.outputs(), TensorJson)},
               {"samples", report.samples},
               {"preprocessing", OrNull(report.preprocessing)},
               {"unreadable", report.unreadable},
               {"warnings", report.warnings},
               {"kept_float", ListOf(report.kept, kept)},
               {"error_samples", report.error_samples},
               {"errors", ListOf(report.errors, error)},
               {"float_breaks", ListOf(report.audit.float_breaks, float_break)},
               {"estimate", OrNull(report.plan.simulated(), estimate)}});
}

}  // namespace allot
