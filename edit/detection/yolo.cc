#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/ops/normalization.h"
#include "core/ops/reduction.h"
#include "edit/detection/recipes.h"

namespace allot {

GridLists MakeGridLists(int64_t rows, int64_t columns, const std::vector<float>& anchors, bool anchors_first) {
  GridLists lists;
  const int64_t anchor_count = std::ssize(anchors) / 2;
  for (int64_t box = 0; rows > 0 && box < rows * columns * anchor_count; ++box) {
    const int64_t cell = anchors_first ? box % (rows * columns) : box / anchor_count;
    const int64_t anchor = anchors_first ? box / (rows * columns) : box % anchor_count;
    const int64_t row = cell / columns;
    lists.columns.push_back(static_cast<float>(cell % columns));
    lists.rows.push_back(static_cast<float>(row));
    lists.widths.push_back(anchors[2 * anchor]);
    lists.heights.push_back(anchors[2 * anchor + 1]);
  }
  return lists;
}

namespace edit {
namespace {

constexpr int64_t kBoxFields = 5;      // tx, ty, tw, th and objectness.
constexpr int64_t kDistanceBins = 16;  // Of YOLOv8.

// Collects the lists of one axis, head after head.
struct AxisLists {
  std::vector<float> origin;
  std::vector<float> centre_scale;
  std::vector<float> size_scale;

  void Add(const std::vector<float>& cells, float shift, int64_t grid, const std::vector<float>& sizes, float unit) {
    for (const float cell : cells) origin.push_back(cell + shift);
    centre_scale.resize(origin.size(), 1 / static_cast<float>(grid));
    for (const float size : sizes) size_scale.push_back(size * unit);
  }
  BoxDecoding::Axis Into(BoxDecoding::Axis axis) const {
    axis.origin = origin;
    axis.centre_scale = centre_scale;
    axis.size_scale = size_scale;
    return axis;
  }
};

Status CheckInputSize(const TailConfig& config) {
  ALLOT_REQUIRE(config.input_width > 0 && config.input_height > 0, kInvalidInput,
                "sizes in pixels need the network's input size; give input_size, or a backbone that takes a picture");
  return {};
}

// Those with which YOLOv5 is published.
std::vector<float> StockAnchors(int64_t stride) {
  if (stride == 8) return {10, 13, 16, 30, 33, 23};
  if (stride == 16) return {30, 61, 62, 45, 59, 119};
  if (stride == 32) return {116, 90, 156, 198, 373, 326};
  return {};
}

Result<Candidates> DecodeAnchored(const Tail& tail) {
  const TailConfig& config = tail.config;
  Editor& editor = tail.editor;
  const bool is_v5 = config.recipe == Recipe::kYoloV5;
  const bool in_cells = config.recipe == Recipe::kYoloV2;
  if (!in_cells) ALLOT_TRY(CheckInputSize(config));

  AxisLists x;
  AxisLists y;
  std::vector<int> parts;
  for (size_t i = 0; i < config.heads.size(); ++i) {
    const Shape& shape = config.heads[i].shape;
    const bool anchors_first = shape.size() == 5;
    ALLOT_REQUIRE(anchors_first || shape.size() == 4, kInvalidInput,
                  "head '{}' has the shape {}, and not [1, rows, columns, anchors * (5 + classes)]",
                  config.heads[i].name, ToString(shape));
    const int64_t rows = shape[shape.size() - 3];
    const int64_t columns = shape[shape.size() - 2];
    std::vector<float> anchors = config.heads[i].anchors;
    if (anchors.empty() && is_v5) anchors = StockAnchors(config.input_width / columns);
    ALLOT_REQUIRE(!anchors.empty() && anchors.size() % 2 == 0, kInvalidInput,
                  "head '{}', of the shape {}, needs anchors: a width and a height for each", config.heads[i].name,
                  ToString(shape));
    const int64_t count = std::ssize(anchors) / 2;
    const int64_t width = anchors_first ? shape[4] : shape[3] / count;
    ALLOT_REQUIRE(width > kBoxFields && ElementCount(shape) == rows * columns * count * width, kInvalidInput,
                  "the anchors have the shape {}, which does not fit head '{}' of the shape {}",
                  ToString(Shape{count, 2}), config.heads[i].name, ToString(shape));
    ALLOT_TRY(tail.CheckClasses(width - kBoxFields, shape));
    parts.push_back(editor.Reshape(tail.head(i), {1, rows * columns * count, width}));

    const GridLists grid = MakeGridLists(rows, columns, anchors, anchors_first);
    const float half = is_v5 ? 2 : 0.5F;  // YOLOv5 squares twice the logistic.
    const float shift = is_v5 ? -0.5F : 0;
    x.Add(grid.columns, shift, columns, grid.widths,
          half / static_cast<float>(in_cells ? columns : config.input_width));
    y.Add(grid.rows, shift, rows, grid.heights, half / static_cast<float>(in_cells ? rows : config.input_height));
  }

  const bool activated = config.activated.value_or(false);
  std::vector<int> t = tail.Unpack(editor.Concat(parts, 1), kBoxFields);
  for (int field = 0; field < kBoxFields && !activated; ++field) {
    if (is_v5 || (field != 2 && field != 3)) t[field] = editor.Op("LOGISTIC", {t[field]});
  }
  const bool odds = activated && !is_v5;
  ALLOT_REQUIRE(!odds || !config.builtins_only, kInvalidInput, "activated heads of this recipe need a custom operator");
  BoxDecoding::Axis axis;
  if (is_v5) axis = {.gain = {2}, .size_function = {"MUL", 0}, .prior_function = "SQUARE"};
  ALLOT_ASSIGN(const Corners corners,
               DecodeBoxes(editor, {x.Into(axis), y.Into(axis), odds}, {t[0], t[1], t[2], t[3]}));
  return Candidates{corners, t.back(), !activated, 0, t[4]};
}

// One vector: each cell's classes, then each box's objectness, then the boxes.
Result<Candidates> DecodeVector(const Tail& tail) {
  const TailConfig& config = tail.config;
  Editor& editor = tail.editor;
  const Shape& shape = config.heads[0].shape;
  const int64_t size = ElementCount(shape);
  const int64_t cells = config.grid > 0 && config.grid <= size ? config.grid * config.grid : 0;
  const int64_t per_cell = config.boxes_per_cell;
  ALLOT_REQUIRE(config.heads.size() == 1 && cells > 0 && size % cells == 0 && per_cell > 0 &&
                    per_cell <= (size / cells - 1) / kBoxFields,
                kInvalidInput, "YOLO v1 has one head of the shape [1, {0} * {0} * (classes + 5 * {1})], and not {2}",
                config.grid, per_cell, ToString(shape));
  const int64_t classes = size / cells - kBoxFields * per_cell;
  const int64_t boxes = cells * per_cell;
  ALLOT_TRY(tail.CheckClasses(classes, shape));

  const int vector = editor.Reshape(tail.head(0), {1, size});
  const int by_cell = editor.Reshape(editor.Slice(vector, 1, 0, cells * classes), {1, cells, classes});
  const int scores = editor.Reshape(editor.Concat(std::vector(per_cell, by_cell), 2), {1, boxes, classes});
  const int objectness = editor.Slice(vector, 1, cells * classes, boxes);
  const std::vector<int> t =
      tail.Unpack(editor.Reshape(editor.Slice(vector, 1, size - 4 * boxes, 4 * boxes), {1, boxes, 4}), 4);

  const GridLists grid = MakeGridLists(config.grid, config.grid, std::vector<float>(2 * per_cell, 1));
  AxisLists x;
  AxisLists y;
  x.Add(grid.columns, 0, config.grid, grid.widths, 0.5F);
  y.Add(grid.rows, 0, config.grid, grid.heights, 0.5F);
  const BoxDecoding::Axis axis = {.size_function = {"MUL", 0}, .prior_function = "SQUARE"};
  ALLOT_ASSIGN(const Corners corners, DecodeBoxes(editor, {x.Into(axis), y.Into(axis)}, {t[0], t[1], t[2], t[3]}));
  return Candidates{corners, scores, false, 0, objectness};
}

// YOLOv8: each cell has a distribution over the distance to each edge, and class logits, in one head or in two.
Result<Candidates> DecodeDistances(const Tail& tail) {
  const TailConfig& config = tail.config;
  Editor& editor = tail.editor;
  constexpr int64_t kLogits = 4 * kDistanceBins;
  AxisLists x;
  AxisLists y;
  std::vector<int> distances;
  std::vector<int> scores;
  for (size_t i = 0; i < config.heads.size(); ++i) {
    const Shape& shape = config.heads[i].shape;
    ALLOT_REQUIRE(shape.size() == 4, kInvalidInput,
                  "head '{}' has the shape {}, and not [1, rows, columns, 64 + classes]", config.heads[i].name,
                  ToString(shape));
    const auto on_grid = [&](const TailConfig::Head& other) {
      return other.shape.size() == 4 && other.shape[1] == shape[1] && other.shape[2] == shape[2];
    };
    if (std::ranges::find_if(config.heads, on_grid) - config.heads.begin() < static_cast<ptrdiff_t>(i)) continue;
    std::vector<int> level;
    for (size_t j = i; j < config.heads.size(); ++j) {
      if (on_grid(config.heads[j])) level.push_back(tail.head(j));
    }
    if (editor.shape(level[0])[3] != kLogits) std::ranges::reverse(level);
    const int64_t width = editor.shape(level[0])[3];
    const bool is_split = level.size() == 2;
    ALLOT_REQUIRE(
        is_split ? width == kLogits : level.size() == 1 && width > kLogits, kInvalidInput,
        "the heads on the grid of {} must be one of 64 + classes channels, or one of 64 and one of the classes",
        ToString(shape));
    const int64_t classes = is_split ? editor.shape(level[1])[3] : width - kLogits;
    ALLOT_TRY(tail.CheckClasses(classes, editor.shape(level.back())));
    const int64_t cells = shape[1] * shape[2];
    distances.push_back(editor.Reshape(editor.Slice(level[0], 3, 0, kLogits), {1, cells, 4, kDistanceBins}));
    scores.push_back(
        editor.Reshape(is_split ? level[1] : editor.Slice(level[0], 3, kLogits, classes), {1, cells, classes}));
    const GridLists grid = MakeGridLists(shape[1], shape[2], {1, 1});
    x.Add(grid.columns, 0.5F, shape[2], {}, 0);
    y.Add(grid.rows, 0.5F, shape[1], {}, 0);
  }

  std::vector<float> steps(kDistanceBins);
  std::iota(steps.begin(), steps.end(), 0.0F);
  const int weights = editor.Op("SOFTMAX", {editor.Concat(distances, 1)}, ops::SoftmaxAttrs());
  const int means = editor.Op("SUM", {editor.Mul(weights, editor.Floats(steps)), editor.Ints({3})}, ops::ReduceAttrs());
  ALLOT_TRY(editor.status());
  const std::vector<int> edges = tail.Unpack(means, 4);
  Corners corners;
  for (size_t axis = 0; axis < 2; ++axis) {
    const int centres = editor.Floats((axis == 0 ? x : y).origin);
    const int scales = editor.Floats((axis == 0 ? x : y).centre_scale);
    corners[axis] = editor.Mul(editor.Sub(centres, edges[axis]), scales);
    corners[axis + 2] = editor.Mul(editor.Add(centres, edges[axis + 2]), scales);
  }
  return Candidates{corners, editor.Concat(scores, 1), !config.activated.value_or(false)};
}

// An export that decodes its own boxes: v5 gives [1, N, 5 + classes], and v8 [1, 4 + classes, N].
Result<Candidates> TakeDecoded(const Tail& tail) {
  const TailConfig& config = tail.config;
  Editor& editor = tail.editor;
  const Shape& shape = config.heads[0].shape;
  const bool is_v5 = config.recipe == Recipe::kYoloV5;
  const int64_t fields = is_v5 ? kBoxFields : 4;
  const int64_t width = shape[is_v5 ? 2 : 1];
  const bool is_plausible = config.classes || width <= shape[is_v5 ? 1 : 2];  // Else it is the other version's.
  ALLOT_REQUIRE(width > fields && is_plausible, kInvalidInput, "the head has the shape {}, but such an export gives {}",
                ToString(shape), is_v5 ? "[1, boxes, 5 + classes]" : "[1, 4 + classes, boxes]");
  ALLOT_TRY(tail.CheckClasses(width - fields, shape));
  if (config.pixel_boxes) ALLOT_TRY(CheckInputSize(config));

  const std::vector<int> t = tail.Unpack(is_v5 ? tail.head(0) : editor.Transpose(tail.head(0), {0, 2, 1}), fields);
  Corners corners;
  for (size_t axis = 0; axis < 2; ++axis) {
    const float unit =
        config.pixel_boxes ? 1 / static_cast<float>(axis == 0 ? config.input_width : config.input_height) : 1;
    const int centre = config.pixel_boxes ? editor.Mul(t[axis], editor.Floats({unit})) : t[axis];
    const int half = editor.Mul(t[axis + 2], editor.Floats({unit / 2}));
    corners[axis] = editor.Sub(centre, half);
    corners[axis + 2] = editor.Add(centre, half);
  }
  return Candidates{corners, t.back(), false, 0, is_v5 ? t[4] : kNoTensor};
}

}  // namespace

Result<Candidates> DecodeYolo(const Tail& tail) {
  const TailConfig& config = tail.config;
  if (config.recipe == Recipe::kYoloV1) return DecodeVector(tail);
  const bool may_be_decoded = config.recipe == Recipe::kYoloV5 || config.recipe == Recipe::kYoloV8;
  if (may_be_decoded && config.heads.size() == 1 && config.heads[0].shape.size() == 3) return TakeDecoded(tail);
  return config.recipe == Recipe::kYoloV8 ? DecodeDistances(tail) : DecodeAnchored(tail);
}

}  // namespace edit
}  // namespace allot
