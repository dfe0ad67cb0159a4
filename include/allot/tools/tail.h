// A detector's tail: from its heads to boxes, classes, scores and their count. docs/detection.md describes each field.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "allot/log.h"
#include "allot/model.h"
#include "allot/status.h"

namespace allot {

enum class Recipe { kSsd, kYoloV1, kYoloV2, kYoloV3, kYoloV5, kYoloV8 };

struct TailConfig {
  // With a backbone, a head is the output of its name, or else of its shape, or else at its position.
  struct Head {
    std::string name = {};
    Shape shape = {};
    std::vector<float> anchors = {};  // For YOLO v2 to v5: width, height, width, height, ...
  };
  enum class Convention {
    kTensorFlow,  // Anchors are (cy, cx, h, w), and encodings (ty, tx, th, tw).
    kCaffe,       // Anchors are (xmin, ymin, xmax, ymax), and encodings (tx, ty, tw, th).
  };

  Recipe recipe = Recipe::kYoloV5;
  std::vector<Head> heads = {};  // None means all the backbone's outputs.
  std::optional<int64_t> classes = {};
  int64_t input_width = 0;  // 0 means the backbone's.
  int64_t input_height = 0;
  // Whether the heads have been through their logistic function or softmax. By default only an SSD's have.
  std::optional<bool> activated = {};
  bool pixel_boxes = false;  // An export that decodes its own boxes gives pixels, not fractions.

  std::vector<float> ssd_anchors = {};  // Four values for each box.
  std::string ssd_anchors_file = {};    // Where Load found them.
  Convention convention = Convention::kTensorFlow;
  std::array<float, 4> variances = {0.1F, 0.1F, 0.2F, 0.2F};  // An SSD's factors for tx, ty, tw and th.
  int64_t grid = 7;                                           // Of YOLO v1, as is the next.
  int64_t boxes_per_cell = 2;

  float score_threshold = 0.25F;
  float iou_threshold = 0.45F;
  int64_t max_detections = 100;
  bool per_class = false;  // Every class of a box is a candidate, and only boxes of one class compete.
  bool clip = false;
  bool builtins_only = false;  // So that stock LiteRT runs it.

  // Reads a TOML file.
  static Result<TailConfig> Load(const std::string& path);
};

// A model of the tail alone, which JoinModels appends to its backbone. `backbone` may be null.
Result<Model> BuildTail(const TailConfig& config, const Model* backbone = nullptr, const Log& log = {});
// The backbone with the tail.
Result<Model> AttachTail(const Model& backbone, const TailConfig& config, const Log& log = {});

// For each box of a YOLO head, in the head's order: its cell, and its anchor's size.
struct GridLists {
  std::vector<float> columns;
  std::vector<float> rows;
  std::vector<float> widths;
  std::vector<float> heights;
};
// `anchors` are widths and heights in turn. `anchors_first` is for a head of [1, A, rows, columns, K].
GridLists MakeGridLists(int64_t rows, int64_t columns, const std::vector<float>& anchors, bool anchors_first = false);

}  // namespace allot
