// What a person wants to see in a model's outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "allot/status.h"
#include "allot/tensor.h"
#include "allot/tools/inputs.h"
#include "allot/tools/labels.h"
#include "allot/tools/picture.h"

namespace allot {

// Of an output's real values. NaN and infinities are only counted, and without any other value the figures are 0.
struct Summary {
  double min = 0;
  double max = 0;
  double mean = 0;
  int64_t finite_count = 0;
  int64_t non_finite_count = 0;
};

struct ClassScore {
  int64_t index = 0;
  std::string label;
  double score = 0;
};

struct Classification {
  size_t output = 0;
  std::vector<ClassScore> top;  // Best first.
};

struct Detection {
  ClassScore what;
  Box box;  // In the picture's pixels, or in fractions of the input when that was not a picture.
};

struct Mask {
  size_t output = 0;
  int width = 0;
  int height = 0;
  std::vector<int32_t> classes;  // One for each cell, in rows from the top.
  Box frame;                     // Where the mask's edges lie, in the units of a Detection's box.
  // The score is the class's share of the cells that cover the picture. Largest first.
  std::vector<ClassScore> shares;
};

struct Findings {
  std::vector<Summary> summaries;               // One for each output.
  std::vector<Classification> classifications;  // One for each output that is a vector of scores.
  // Best first. Present for a detector, even when it found nothing.
  std::optional<std::vector<Detection>> detections;
  std::optional<Mask> mask;
  std::string label_warning;  // Empty unless the labels seem to be for another number of classes.
};

struct FindingOptions {
  size_t top_classes = 5;
  double min_detection_score = 0.3;
};

// Tells the kind of model from its outputs' shapes and values. `labels` may be null, and so may `input`, which is the
// input that got a picture, or else the model's first. Without it, a map of scores is not taken for a mask.
Result<Findings> Interpret(std::span<const TensorView> outputs, const Labels* labels, const LoadedInput* input,
                           const FindingOptions& options = {});

// `picture` with the mask and the detections painted on it. Findings that have neither are an error.
Result<Picture> Draw(const Picture& picture, const Findings& findings);

}  // namespace allot
