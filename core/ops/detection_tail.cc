#include "core/ops/detection_tail.h"

#include <cmath>

#include "core/ops/checks.h"
#include "core/ops/elementwise.h"

namespace allot::ops {
namespace {

// Rows and classes are reported as floats, which count no further.
constexpr int64_t kMostCounted = int64_t{1} << 24;

Status CheckFloats(const NodeView& node) {
  ALLOT_TRY(CheckType(node.input(), "each input", {DataType::kFloat32}));
  for (int i = 1; i < node.input_count(); ++i) {
    if (node.has_input(i)) ALLOT_TRY(CheckType(node.input(i), "each input", {DataType::kFloat32}));
  }
  return CheckOneType(node);
}

Status CheckMatrix(const Tensor& tensor, std::string_view what) {
  const Shape& shape = tensor.shape;
  ALLOT_VALIDATE(shape.size() == 3 && shape[0] == 1 && shape[2] > 0 && shape[2] <= kMostCounted,
                 "{} must have the shape [1, N, K], not {}", what, ToString(shape));
  return {};
}

Result<Shapes> InferHeadFields(const NodeView& node) {
  ALLOT_TRY(CheckFloats(node));
  ALLOT_TRY(CheckMatrix(node.input(), "the input"));
  const auto& attrs = node.attrs<HeadFieldsAttrs>();
  const int64_t rows = node.input().shape[1];
  Shapes shapes;
  for (size_t i = 0; i < attrs.fields.size(); ++i) {
    const auto [offset, length] = attrs.fields[i];
    if (length == 0) continue;
    const bool is_scores = i + 1 == attrs.fields.size();
    ALLOT_VALIDATE(is_scores || length == 1, "{}_lengh is {}, but must be 0 or 1", kHeadFieldNames[i], length);
    ALLOT_VALIDATE(offset >= 0 && length > 0 && offset + length <= node.input().shape[2],
                   "the field {}, with the offset {} and the length {}, lies outside {}", kHeadFieldNames[i], offset,
                   length, ToString(node.input().shape));
    shapes.push_back({1, rows});
    if (is_scores && attrs.best_only) shapes.push_back({1, rows});
    if (is_scores && !attrs.best_only) shapes.back().push_back(length);
  }
  return shapes;
}

Result<Shapes> InferBestClass(const NodeView& node) {
  ALLOT_TRY(CheckFloats(node));
  ALLOT_TRY(CheckMatrix(node.input(), "the input"));
  const Shape& shape = node.input().shape;
  const int64_t skip = node.attrs<BestClassAttrs>().skip;
  ALLOT_VALIDATE(skip >= 0 && skip < shape[2], "skip is {}, but the input's shape is {}", skip, ToString(shape));
  return Shapes(2, {1, shape[1]});
}

Status CheckPositions(const BoxSuppressionAttrs& attrs, const NodeView& node) {
  for (const auto& [key, member, has_default] : kSuppressionOperands) {
    const int64_t position = attrs.*member;
    const bool is_optional = member == &BoxSuppressionAttrs::classes || member == &BoxSuppressionAttrs::found_rows;
    if (is_optional && position == kNoTensor) continue;
    const bool is_input = std::string_view(key).starts_with("input");
    const int count = is_input ? node.input_count() : node.output_count();
    ALLOT_VALIDATE(position >= 0 && position < count && (!is_input || node.has_input(static_cast<int>(position))),
                   "{} is {}, and it has no such {}", key, position, is_input ? "input" : "output");
  }
  return {};
}

Status CheckCandidates(const BoxSuppressionAttrs& attrs, const NodeView& node) {
  const auto input = [&](int64_t position) -> const Tensor& { return node.input(static_cast<int>(position)); };
  const Tensor& scores = input(attrs.scores);
  if (scores.rank() == 2) {
    ALLOT_TRY(CheckShapeIs(scores, "the scores", {1, scores.shape[1]}));
  } else {
    ALLOT_TRY(CheckMatrix(scores, "the scores"));
    const int64_t classes = attrs.class_count.value_or(scores.shape[2]);
    ALLOT_VALIDATE(classes > 0 && (scores.shape[2] == classes || scores.shape[2] == classes + 1),
                   "num_classes is {}, but the scores' shape is {}", classes, ToString(scores.shape));
    ALLOT_VALIDATE(attrs.classes == kNoTensor, "it has both a class input and a score for every class");
  }
  ALLOT_VALIDATE(scores.shape[1] <= kMostCounted, "it has {} boxes, above the limit of {}", scores.shape[1],
                 kMostCounted);
  for (const int64_t corner : {attrs.x1, attrs.y1, attrs.x2, attrs.y2})
    ALLOT_TRY(CheckShapeIs(input(corner), "each coordinate", {1, scores.shape[1]}));
  return attrs.classes == kNoTensor ? Status()
                                    : CheckShapeIs(input(attrs.classes), "the classes", {1, scores.shape[1]});
}

Result<Shapes> InferBoxSuppression(const NodeView& node) {
  const auto& attrs = node.attrs<BoxSuppressionAttrs>();
  ALLOT_TRY(CheckFloats(node));
  ALLOT_TRY(CheckPositions(attrs, node));
  ALLOT_TRY(CheckCandidates(attrs, node));
  const int64_t most = attrs.max_detections;
  ALLOT_VALIDATE(most > 0, "max_detections is {}, but must be at least 1", most);
  ALLOT_VALIDATE(std::isfinite(attrs.score_threshold), "nms_score_threshold must be finite");
  ALLOT_VALIDATE(attrs.iou_threshold >= 0 && attrs.iou_threshold <= 1, "nms_iou_threshold is {}, but must be in [0, 1]",
                 attrs.iou_threshold);

  Shapes shapes(node.output_count());
  const std::pair<int64_t, Shape> outputs[] = {{attrs.found_boxes, {1, most, 4}},
                                               {attrs.found_classes, {1, most}},
                                               {attrs.found_scores, {1, most}},
                                               {attrs.found_count, {1}},
                                               {attrs.found_rows, {1, most}}};
  for (const auto& [position, shape] : outputs) {
    if (position == kNoTensor) continue;
    ALLOT_VALIDATE(shapes[position].empty(), "its options give output {} two meanings", position);
    shapes[position] = shape;
  }
  ALLOT_VALIDATE(attrs.found_rows != kNoTensor || shapes.size() == 4, "it has 5 outputs, but its options name 4");
  return shapes;
}

}  // namespace

OpDef HeadFields() {
  return {.name = "PostProcess_Unpack", .inputs = {1}, .outputs = {1, 7}, .infer = InferHeadFields, .custom = true};
}

OpDef BestClass() {
  return {.name = "PostProcess_Max", .inputs = {1}, .outputs = {2}, .infer = InferBestClass, .custom = true};
}

OpDef BoxSuppression() {
  return {.name = "TFLite_Detection_NMS",
          .inputs = {5, 7},
          .outputs = {4, 5},
          .infer = InferBoxSuppression,
          .custom = true};
}

OpDef Reciprocal() {
  OpDef def = Unary("Reciprocal");
  def.custom = true;
  return def;
}

}  // namespace allot::ops
