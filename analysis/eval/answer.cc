#include "analysis/eval/answer.h"

#include <algorithm>

#include "allot/tools/difference.h"
#include "analysis/compare/trace.h"
#include "analysis/eval/average_precision.h"
#include "core/error.h"
#include "core/text.h"

namespace allot::eval {
namespace {

// How much of the score of `these` has a box of its class in `those`, weighted by their overlap.
double SharedScore(std::span<const Detection> these, std::span<const Detection> those) {
  double shared = 0;
  for (const Detection& one : these) {
    double best = 0;
    for (const Detection& other : those) {
      if (other.what.index == one.what.index)
        best = std::max(best, Overlap(one.box, {.box = other.box}) * std::min(one.what.score, other.what.score));
    }
    shared += best;
  }
  return shared;
}

}  // namespace

Status SetInputs(Session& session, std::span<const LoadedInput> inputs) {
  std::vector<Shape> shapes;
  bool fits = true;
  for (const LoadedInput& input : inputs) {
    fits = fits && session.input(shapes.size()).info().shape == input.array.info.shape;
    shapes.push_back(input.array.info.shape);
  }
  if (!fits) ALLOT_TRY(session.Resize(shapes));
  session.Reset();
  for (size_t i = 0; i < inputs.size(); ++i) std::ranges::copy(inputs[i].array.bytes, session.input(i).bytes().begin());
  return {};
}

Result<Answer> Ask(Session& session, std::span<const LoadedInput> inputs, const Labels* labels) {
  ALLOT_TRY(SetInputs(session, inputs));
  ALLOT_TRY(session.Run());
  Answer answer;
  std::vector<TensorView> views;
  for (size_t i = 0; i < session.output_count(); ++i) {
    views.push_back(session.output(i));
    answer.outputs.push_back(Convert(views[i], views[i].info()));
  }
  ALLOT_ASSIGN(Findings findings, Interpret(views, labels, inputs.data(), {.min_detection_score = 0}));
  answer.detections = std::move(findings.detections);
  if (!findings.classifications.empty() && (views.size() == 1 || findings.classifications.size() == 1)) {
    answer.top = std::move(findings.classifications[0].top);
    answer.class_count = views[findings.classifications[0].output].info().element_count();
  }
  return answer;
}

std::optional<double> Cosine(const Answer& answer, const Answer& reference) {
  if (answer.outputs.size() != reference.outputs.size() || answer.outputs.empty()) return {};
  std::vector<const Array*> unpaired;
  for (const Array& output : answer.outputs) unpaired.push_back(&output);
  double sum = 0;
  for (const Array& expected : reference.outputs) {
    const auto twin =
        std::ranges::find(unpaired, expected.info.shape, [](const Array* output) { return output->info.shape; });
    if (twin == unpaired.end()) return {};
    sum += MeasureDifference((*twin)->view(), expected.view()).cosine;
    unpaired.erase(twin);
  }
  return sum / static_cast<double>(reference.outputs.size());
}

double Distance(const Answer& answer, const Answer& reference) {
  if (!answer.detections || !reference.detections) {
    const bool have_same_top =
        answer.top.empty() || reference.top.empty() || answer.top[0].label == reference.top[0].label;
    return std::clamp(1 - Cosine(answer, reference).value_or(have_same_top), 0.0, 1.0);
  }
  const std::vector<Detection>& a = *answer.detections;
  const std::vector<Detection>& b = *reference.detections;
  const double all = SharedScore(a, a) + SharedScore(b, b);
  return all > 0 ? std::max(0.0, 1 - (SharedScore(a, b) + SharedScore(b, a)) / all) : 0;
}

std::string Describe(const Answer& answer, const Answer& reference) {
  constexpr size_t kMostNamed = 8;
  std::vector<std::string> parts;
  const auto name = [&](const ClassScore& entry) {
    parts.push_back(fmt::format("{} {:.2f}", entry.label, entry.score));
  };
  if (answer.detections) {
    for (const Detection& detection : *answer.detections) {
      if (detection.what.score >= kConfidentScore && parts.size() < kMostNamed) name(detection.what);
    }
    return parts.empty() ? "nothing" : Join(parts);
  }
  std::ranges::for_each(std::span(answer.top).first(std::min<size_t>(2, answer.top.size())), name);
  return parts.empty() ? fmt::format("cosine {:.4f}", Cosine(answer, reference).value_or(0)) : Join(parts);
}

}  // namespace allot::eval
