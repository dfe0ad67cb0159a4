#include <fmt/core.h>

#include <algorithm>

#include "allot/tools/report.h"
#include "core/text.h"
#include "report/table.h"

namespace allot {
namespace {

std::string Inputs(std::span<const LoadedInput> inputs) {
  Table table("lll");
  for (const LoadedInput& input : inputs) {
    table.Add({Abbreviate(ShortName(input.array.info.name)), ToString(input.array.info), input.description});
  }
  return inputs.empty() ? "" : "Inputs\n" + table.Render();
}

std::string Outputs(std::span<const TensorView> outputs, std::span<const Summary> summaries) {
  Table table("lll");
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Summary& summary = summaries[i];
    std::vector<std::string> figures;
    constexpr size_t kMostStrings = 5;
    for (const std::string_view text : outputs[i].values<std::string_view>()) {
      if (figures.size() > kMostStrings) break;
      figures.push_back(figures.size() < kMostStrings ? fmt::format("'{}'", text) : "...");
    }
    if (summary.finite_count == 1) figures.push_back(fmt::format("{:.6g}", summary.mean));
    if (summary.finite_count > 1)
      figures.push_back(fmt::format("{:.4g} to {:.4g}, mean {:.4g}", summary.min, summary.max, summary.mean));
    if (summary.non_finite_count > 0) figures.push_back(fmt::format("{} NaN or infinite", summary.non_finite_count));
    table.Add({Abbreviate(ShortName(outputs[i].info().name)), ToString(outputs[i].info()), Join(figures, "; ")});
  }
  return "Outputs\n" + table.Render();
}

std::string Classes(const Classification& classification, bool one_of_several) {
  Table table("rrl");
  for (const ClassScore& entry : classification.top) {
    table.Add({fmt::format("{:.4f}", entry.score), fmt::format("#{}", entry.index), entry.label});
  }
  return (one_of_several ? fmt::format("Top classes of output {}\n", classification.output) : "Top classes\n") +
         table.Render();
}

std::string Detections(std::span<const Detection> detections, bool in_pixels) {
  if (detections.empty()) return "No detections\n";
  const int decimals = in_pixels ? 0 : 3;
  Table table("rll");
  for (const auto& [what, box] : detections) {
    table.Add({fmt::format("{:.2f}", what.score), what.label,
               fmt::format("({1:.{0}f}, {2:.{0}f}) to ({3:.{0}f}, {4:.{0}f})", decimals, box.left, box.top, box.right,
                           box.bottom)});
  }
  return fmt::format("Detections, as (x, y) in {}\n", in_pixels ? "pixels" : "fractions of the input") + table.Render();
}

std::string MaskShares(const Mask& mask) {
  constexpr size_t kMostShown = 8;
  Table table("rrl");
  for (const ClassScore& share : std::span(mask.shares).first(std::min(mask.shares.size(), kMostShown))) {
    table.Add({fmt::format("{:.1f}%", 100 * share.score), fmt::format("#{}", share.index), share.label});
  }
  return "Mask\n" + table.Render();
}

std::string Times(const Plan& plan, const Profile& profile) {
  Table table("lllrl");
  for (const PlannedDelegate& delegate : plan.delegates) {
    size_t nodes = 0;
    size_t segments = 0;
    Profile::SegmentTime time;
    for (size_t i = 0; i < plan.segments.size(); ++i) {
      if (plan.segments[i].delegate != delegate.name) continue;
      ++segments;
      nodes += plan.segments[i].nodes.size();
      time = {time.us + profile.segments[i].us, profile.segments[i].simulated};
    }
    if (segments == 0) continue;
    table.Add({ToUpper(Name(delegate.device)), delegate.name,
               Counted(nodes, "operator") + " in " + Counted(segments, "segment"), FormatDuration(time.us),
               time.simulated ? "simulated " + plan.chip : "measured"});
  }
  table.Add(
      {"total", "", "", FormatDuration(profile.total_us()), profile.simulated() ? "partly simulated" : "measured"});
  return fmt::format("Time of this first run, by the {} policy\n", plan.policy) + table.Render();
}

}  // namespace

std::string RunText(const RunReport& run) {
  const Findings& findings = run.findings;
  std::vector<std::string> sections = {Inputs(run.inputs), Outputs(run.outputs, findings.summaries)};
  for (const Classification& classification : findings.classifications)
    sections.push_back(Classes(classification, run.outputs.size() > 1));
  const bool from_picture =
      std::ranges::any_of(run.inputs, [](const LoadedInput& input) { return input.picture.has_value(); });
  if (findings.detections) sections.push_back(Detections(*findings.detections, from_picture));
  if (findings.mask) sections.push_back(MaskShares(*findings.mask));
  sections.push_back(Times(run.plan, run.profile));
  std::erase(sections, "");
  return Join(sections, "\n");
}

}  // namespace allot
