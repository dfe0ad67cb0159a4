// The tail of a detector: ranking and suppression.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// Inputs: the data, and k. Outputs: the k largest along the last axis, and their positions; the first wins a tie.
OpDef TopK();

// Inputs: boxes [N, 4], scores [N], the most to select, the IoU threshold, the score threshold, and for V5 the sigma
// of soft suppression. Outputs: the selected indices, for V5 their scores, both padded with zeros; and their number.
OpDef NonMaxSuppressionV4();
OpDef NonMaxSuppressionV5();

struct DetectionPostProcessAttrs {
  int64_t max_detections = 0;
  int64_t max_classes_per_detection = 0;
  int64_t detections_per_class = 100;
  int64_t class_count = 0;
  bool regular_nms = false;  // Suppress within each class, instead of by each box's best class.
  float score_threshold = 0;
  float iou_threshold = 0;
  float y_scale = 0;  // Divisors of the four encodings.
  float x_scale = 0;
  float h_scale = 0;
  float w_scale = 0;
};

// LiteRT's SSD tail. Inputs: encodings [1, N, 4 or more], scores [1, N, K], anchors [N, 4]. Outputs: boxes as
// (y1, x1, y2, x2), classes, scores, and the count.
OpDef DetectionPostProcess();

}  // namespace allot::ops
