#include "allot/tools/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/findings/recognizers.h"
#include "analysis/inputs/reals.h"
#include "core/guard.h"
#include "core/quantization.h"

namespace allot {
namespace {

Summary Summarize(TensorView output) {
  const TensorInfo info = SplitComplex(output.info());
  Summary summary;
  if (!IsReal(info.type)) return summary;
  const RealReader values({info, output.bytes().data()});
  double sum = 0;
  for (int64_t i = 0; i < values.size(); ++i) {
    const double value = values[i];
    if (!std::isfinite(value)) {
      ++summary.non_finite_count;
      continue;
    }
    if (summary.finite_count++ == 0) summary.min = summary.max = value;
    summary.min = std::min(summary.min, value);
    summary.max = std::max(summary.max, value);
    sum += value;
  }
  if (summary.finite_count > 0) summary.mean = sum / static_cast<double>(summary.finite_count);
  return summary;
}

// Wide integers are indices or counts, not scores.
bool IsScoreVector(const TensorInfo& output) {
  return (IsFloat(output.type) || IsCodeType(output.type)) && output.element_count() > 1 &&
         output.shape.back() == output.element_count();
}

std::vector<ClassScore> TopClasses(const RealReader& scores, size_t count) {
  std::vector<ClassScore> top;
  for (int64_t index = 0; index < scores.size(); ++index) {
    const ClassScore entry{.index = index, .score = scores[index]};
    if (!std::isfinite(entry.score)) continue;
    top.insert(std::ranges::upper_bound(top, entry, Outranks), entry);
    if (top.size() > count) top.pop_back();
  }
  return top;
}

Viewport ViewportOf(const LoadedInput* input) {
  if (input == nullptr || !input->picture) return {};
  return {input->picture->frame, input->picture->original.bounds()};
}

void AddLabels(Findings& findings, const Labels& labels) {
  const auto name = [&](ClassScore& entry) { entry.label = labels.NameOf(entry.index); };
  for (Classification& classification : findings.classifications) std::ranges::for_each(classification.top, name);
  if (findings.detections) std::ranges::for_each(*findings.detections, name, &Detection::what);
  if (findings.mask) std::ranges::for_each(findings.mask->shares, name);
}

// A list that is off by one gives names that are wrong and yet look plausible.
std::string LabelWarning(const Findings& findings, std::span<const TensorView> outputs, const Labels& labels) {
  const auto class_count = [&](const Classification& found) { return outputs[found.output].info().element_count(); };
  const std::vector<Classification>& all = findings.classifications;
  if (all.empty() || findings.mask || std::ranges::find(all, labels.size(), class_count) != all.end()) return "";
  const int64_t classes = class_count(all.front());
  return fmt::format("the labels cover {} classes, but output {} has {}{}", labels.size(), all.front().output, classes,
                     std::abs(classes - labels.size()) == 1 ? "; one of them may start with a background class" : "");
}

}  // namespace

Result<Findings> Interpret(std::span<const TensorView> outputs, const Labels* labels, const LoadedInput* input,
                           const FindingOptions& options) {
  return Guarded([&]() -> Result<Findings> {
    const Viewport viewport = ViewportOf(input);
    Findings findings{.detections = RecognizeDetections(outputs, viewport, options.min_detection_score)};
    for (size_t i = 0; i < outputs.size(); ++i) {
      findings.summaries.push_back(Summarize(outputs[i]));
      if (findings.detections) continue;
      if (IsScoreVector(outputs[i].info())) {
        findings.classifications.push_back({i, TopClasses(RealReader(outputs[i]), options.top_classes)});
      } else if (!findings.mask) {
        findings.mask = RecognizeMask(outputs[i], input != nullptr ? &input->array.info : nullptr, viewport);
        if (findings.mask) findings.mask->output = i;
      }
    }
    const Labels no_labels;
    AddLabels(findings, labels != nullptr ? *labels : no_labels);
    if (labels != nullptr) findings.label_warning = LabelWarning(findings, outputs, *labels);
    return findings;
  });
}

}  // namespace allot
