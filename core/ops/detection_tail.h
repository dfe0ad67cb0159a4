// The custom operators of SigmaStar's detection tails. All tensors are float32, and N is the number of boxes.
#pragma once

#include <array>
#include <optional>

#include "core/operator.h"

namespace allot::ops {

// PostProcess_Unpack cuts [1, N, K] along its last axis. Each field that has a length gives an output: the first five
// [1, N], and the scores [1, N, length].
inline constexpr std::array kHeadFieldNames = {"x", "y", "w", "h", "confidence", "scores"};
struct HeadFieldsAttrs {
  struct Field {
    int64_t offset = 0;
    int64_t length = 0;
  };
  std::array<Field, kHeadFieldNames.size()> fields;
  bool best_only = false;  // In place of the scores, the two outputs of PostProcess_Max.
};
OpDef HeadFields();

// PostProcess_Max gives the best score of each row of [1, N, K] and its class. The lowest class wins a tie, and NaN
// loses to any number.
struct BestClassAttrs {
  int64_t skip = 0;  // Leading columns that are no classes.
};
OpDef BestClass();

// TFLite_Detection_NMS, with M for `max_detections`.
struct BoxSuppressionAttrs {
  // Positions among the inputs, or kNoTensor. Each is [1, N], but the scores may be [1, N, K].
  int64_t x1 = 0;
  int64_t y1 = 1;
  int64_t x2 = 2;
  int64_t y2 = 3;
  int64_t scores = 4;
  int64_t classes = kNoTensor;
  // Positions among the outputs.
  int64_t found_boxes = 0;    // [1, M, 4], as (y1, x1, y2, x2).
  int64_t found_classes = 1;  // [1, M], as are the next and the last.
  int64_t found_scores = 2;
  int64_t found_count = 3;  // [1].
  int64_t found_rows = kNoTensor;

  bool per_class = false;  // Every class of a box is a candidate, and only boxes of one class compete.
  bool clip = false;       // To [0, 1], before anything else.
  int64_t max_detections = 0;
  float score_threshold = 0;
  float iou_threshold = 0;
  std::optional<int64_t> class_count = {};  // K, or one less if the first column is the background's.
};
struct SuppressionOperand {
  const char* key;  // In a file's options.
  int64_t BoxSuppressionAttrs::* position;
  bool has_default;
};
inline constexpr SuppressionOperand kSuppressionOperands[] = {
    {"input_coordinate_x1", &BoxSuppressionAttrs::x1, false},
    {"input_coordinate_y1", &BoxSuppressionAttrs::y1, false},
    {"input_coordinate_x2", &BoxSuppressionAttrs::x2, false},
    {"input_coordinate_y2", &BoxSuppressionAttrs::y2, false},
    {"input_score_idx", &BoxSuppressionAttrs::scores, false},
    {"input_class_idx", &BoxSuppressionAttrs::classes, true},
    {"output_detection_boxes_idx", &BoxSuppressionAttrs::found_boxes, true},
    {"output_detection_classes_idx", &BoxSuppressionAttrs::found_classes, true},
    {"output_detection_scores_idx", &BoxSuppressionAttrs::found_scores, true},
    {"output_num_detection_idx", &BoxSuppressionAttrs::found_count, true},
    {"output_detection_boxes_index_idx", &BoxSuppressionAttrs::found_rows, true},
};
OpDef BoxSuppression();

// 1 / x.
OpDef Reciprocal();

}  // namespace allot::ops
