// What one model makes of one sample.
#pragma once

#include <string>
#include <vector>

#include "allot/session.h"
#include "allot/tools/findings.h"

namespace allot::eval {

// Below this score, a detection is neither named to the user nor taken as the first model's word.
inline constexpr double kConfidentScore = FindingOptions().min_detection_score;

struct Answer {
  std::vector<Array> outputs;
  std::optional<std::vector<Detection>> detections = {};  // Of a detector, best first.
  std::vector<ClassScore> top = {};                       // Of a classifier.
  int64_t class_count = 0;
};

// Resizes the session for the inputs, if need be.
Status SetInputs(Session& session, std::span<const LoadedInput> inputs);
Result<Answer> Ask(Session& session, std::span<const LoadedInput> inputs, const Labels* labels);

// The mean over the outputs, which are paired by shape. None if they cannot be.
std::optional<double> Cosine(const Answer& answer, const Answer& reference);
// From 0 for the same answer to 1 for nothing in common.
double Distance(const Answer& answer, const Answer& reference);

std::string Describe(const Answer& answer, const Answer& reference);

}  // namespace allot::eval
