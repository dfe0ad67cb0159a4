#include <cmath>
#include <limits>
#include <numeric>

#include "core/ops/detection_tail.h"
#include "core/ops/gather.h"
#include "core/ops/joining.h"
#include "core/ops/reduction.h"
#include "edit/detection/recipes.h"

namespace allot::edit {
namespace {

const Kind kReal = {};
const Kind kIndex = {DataType::kInt32};

// The logistic function keeps the order, so it may come after the choice of the best class.
int FinalScores(Editor& editor, const Candidates& candidates, int scores) {
  if (candidates.are_logits) scores = editor.Op("LOGISTIC", {scores});
  if (candidates.objectness == kNoTensor) return scores;
  Shape shape = editor.shape(candidates.objectness);
  shape.resize(editor.shape(scores).size(), 1);
  return editor.Mul(scores, editor.Reshape(candidates.objectness, shape));
}

std::vector<int> WithCustomOperators(const TailConfig& config, Editor& editor, const Candidates& candidates) {
  ops::BoxSuppressionAttrs attrs = {.per_class = config.per_class,
                                    .clip = config.clip,
                                    .max_detections = config.max_detections,
                                    .score_threshold = config.score_threshold,
                                    .iou_threshold = config.iou_threshold,
                                    .class_count = editor.shape(candidates.scores)[2] - candidates.background};
  std::vector<int> inputs(candidates.corners.begin(), candidates.corners.end());
  if (config.per_class) {
    inputs.push_back(FinalScores(editor, candidates, candidates.scores));
  } else {
    const std::vector<int> best = editor.MultiOp("PostProcess_Max", {candidates.scores}, {kReal, kReal},
                                                 ops::BestClassAttrs{candidates.background});
    inputs.insert(inputs.end(), {FinalScores(editor, candidates, best[0]), best[1]});
    attrs.classes = 5;
  }
  return editor.MultiOp("TFLite_Detection_NMS", inputs, std::vector(4, kReal), attrs);
}

std::vector<int> WithBuiltins(const TailConfig& config, Editor& editor, const Candidates& candidates) {
  const Shape shape = editor.shape(candidates.scores);
  const int64_t count = shape[1];
  const int64_t most = config.max_detections;
  const auto [x1, y1, x2, y2] = candidates.corners;
  int boxes = editor.Reshape(editor.Op("PACK", {y1, x1, y2, x2}, ops::AxisAttrs{2}), {count, 4});
  if (config.clip) boxes = editor.Op("MINIMUM", {editor.Op("RELU", {boxes}), editor.Floats({1})});
  const int by_class = editor.Slice(candidates.scores, 2, candidates.background, shape[2] - candidates.background);
  const int best = editor.Op("REDUCE_MAX", {by_class, editor.Ints({2})}, ops::ReduceAttrs());
  const int scores = editor.Reshape(FinalScores(editor, candidates, best), {count});
  const int classes = editor.OpTo(kReal, "CAST", {editor.OpTo(kIndex, "ARG_MAX", {by_class, editor.Ints({2})})});

  // The builtin takes a score above its threshold, and suppresses at an overlap that reaches its own.
  const float iou = std::nextafter(config.iou_threshold, 1.0F);
  const float score = std::nextafter(config.score_threshold, -std::numeric_limits<float>::infinity());
  const std::vector<int> selected = editor.MultiOp(
      "NON_MAX_SUPPRESSION_V4",
      {boxes, scores, editor.Ints({most}, {}), editor.Floats({iou}, {}), editor.Floats({score}, {})}, {kIndex, kIndex});

  Shape positions(most);
  std::iota(positions.begin(), positions.end(), 0);
  const int in_use = editor.OpTo({DataType::kBool}, "LESS", {editor.Ints(positions, {most, 1}), selected[1]});
  const auto rows_of = [&](int list, const Shape& result) {
    const int rows = editor.Op("GATHER", {editor.Reshape(list, {count, ElementCount(result) / most}), selected[0]},
                               ops::GatherAttrs());
    return editor.Reshape(editor.OpTo(kReal, "SELECT_V2", {in_use, rows, editor.Floats({0})}), result);
  };
  return {rows_of(boxes, {1, most, 4}), rows_of(classes, {1, most}), rows_of(scores, {1, most}),
          editor.Reshape(editor.OpTo(kReal, "CAST", {selected[1]}), {1})};
}

}  // namespace

std::vector<int> Suppress(const Tail& tail, const Candidates& candidates) {
  return (tail.config.builtins_only ? WithBuiltins : WithCustomOperators)(tail.config, tail.editor, candidates);
}

}  // namespace allot::edit
