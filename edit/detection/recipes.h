// The parts of a tail: a recipe turns heads into candidates, and suppression turns those into detections.
#pragma once

#include "allot/tools/tail.h"
#include "edit/detection/box_decoding.h"

namespace allot::edit {

struct Candidates {
  Corners corners;
  int scores;                  // [1, N, K].
  bool are_logits = false;     // The scores still need a logistic function.
  int64_t background = 0;      // 1 if their first column is no class.
  int objectness = kNoTensor;  // [1, N] probabilities, by which the scores are multiplied.
};

// The configuration's heads have their names and shapes, and are the graph's inputs, in float32.
struct Tail {
  const TailConfig& config;
  Editor& editor;

  int head(size_t index) const { return editor.graph().inputs[index]; }
  // The first `count` columns of [1, N, K], each as [1, N], and then the other columns, if there are any.
  std::vector<int> Unpack(int matrix, int64_t count) const;
  // Whether the configuration allows that many classes, which `head_shape` has.
  Status CheckClasses(int64_t classes, const Shape& head_shape) const;
};

Result<Candidates> DecodeSsd(const Tail& tail);
Result<Candidates> DecodeYolo(const Tail& tail);

// Returns boxes, classes, scores and their count.
std::vector<int> Suppress(const Tail& tail, const Candidates& candidates);

}  // namespace allot::edit
