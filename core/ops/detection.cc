#include "core/ops/detection.h"

#include <cmath>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

using enum DataType;

Result<Shapes> InferTopK(const NodeView& node) {
  ALLOT_TRY(CheckMinRank(node.input(), "the input", 1));
  ALLOT_TRY(CheckType(node.output(0), "the values", {node.input().type}));
  ALLOT_TRY(CheckType(node.output(1), "the indices", {kInt32, kInt16}));
  ALLOT_TRY(CheckType(node.input(1), "k", {kInt32, kInt64, kInt16}));
  ALLOT_TRY(CheckScalar(node.input(1), "k"));
  const Tensor& count = node.input(1);
  const int64_t k = count.type == kInt16 ? count.constant->stored.as<int16_t>()[0] : count.Integers()[0];
  Shape shape = node.input().shape;
  ALLOT_VALIDATE(node.output(1).type == kInt32 || shape.back() <= 1 << 15, "int16 cannot index rows of {} values",
                 shape.back());
  ALLOT_VALIDATE(k >= 0 && k <= shape.back(), "k is {}, but the input's shape is {}", k, ToString(shape));
  shape.back() = k;
  return Shapes{shape, shape};
}

Result<Shapes> InferSuppression(const NodeView& node) {
  ALLOT_TRY(CheckRank(node.input(1), "the scores", 1));
  ALLOT_TRY(CheckShapeIs(node.input(0), "the boxes", {node.input(1).shape[0], 4}));
  ALLOT_TRY(CheckType(node.input(1), "the scores", {node.input(0).type}));
  ALLOT_ASSIGN(const int64_t most, ReadInteger(node.input(2), "the output size"));
  ALLOT_VALIDATE(most >= 0, "the output size is {}", most);
  for (int i = 3; i < node.input_count(); ++i) {
    ALLOT_TRY(CheckScalar(node.input(i), "a threshold"));
    ALLOT_TRY(CheckType(node.input(i), "a threshold", {kFloat32, node.input(0).type}));
  }
  const int last = node.output_count() - 1;
  ALLOT_TRY(CheckType(node.output(0), "the indices", {kInt32}));
  if (last == 2) ALLOT_TRY(CheckType(node.output(1), "the selected scores", {kFloat32, node.input(0).type}));
  ALLOT_TRY(CheckType(node.output(last), "the count", {kInt32}));
  Shapes shapes(last, {most});
  shapes.emplace_back();
  return shapes;
}

Status CheckPostProcessAttrs(const DetectionPostProcessAttrs& attrs) {
  ALLOT_VALIDATE(attrs.max_detections > 0 && attrs.max_classes_per_detection > 0 && attrs.class_count > 0 &&
                     (attrs.detections_per_class > 0 || !attrs.regular_nms),
                 "max_detections, max_classes_per_detection, detections_per_class and num_classes must be positive");
  ALLOT_VALIDATE(attrs.iou_threshold > 0 && attrs.iou_threshold <= 1, "nms_iou_threshold is {}, but must be in (0, 1]",
                 attrs.iou_threshold);
  for (const float scale : {attrs.y_scale, attrs.x_scale, attrs.h_scale, attrs.w_scale}) {
    ALLOT_VALIDATE(std::isnormal(scale), "a box scale is {}, but must be a number other than 0", scale);
  }
  return {};
}

Result<Shapes> InferPostProcess(const NodeView& node) {
  const auto& attrs = node.attrs<DetectionPostProcessAttrs>();
  ALLOT_TRY(CheckPostProcessAttrs(attrs));
  for (int i = 0; i < 3; ++i) {
    ALLOT_TRY(CheckType(node.input(i), "each input", {kFloat32, kUInt8, kInt8}));
    ALLOT_TRY(CheckPerTensor(node.input(i), "each input"));
  }
  for (int i = 0; i < 4; ++i) ALLOT_TRY(CheckType(node.output(i), "each output", {kFloat32}));

  const Shape& encodings = node.input(0).shape;
  ALLOT_VALIDATE(encodings.size() == 3 && encodings[0] == 1 && encodings[2] >= 4,
                 "the box encodings must have the shape [1, N, 4], but have {}", ToString(encodings));
  const Shape& scores = node.input(1).shape;
  ALLOT_VALIDATE(scores == Shape({1, encodings[1], attrs.class_count}) ||
                     scores == Shape({1, encodings[1], attrs.class_count + 1}),
                 "the scores {} do not fit {} boxes of {} classes", ToString(scores), encodings[1], attrs.class_count);
  ALLOT_TRY(CheckShapeIs(node.input(2), "the anchors", {encodings[1], 4}));
  const int64_t rows = attrs.max_detections * attrs.max_classes_per_detection;
  return Shapes{{1, rows, 4}, {1, rows}, {1, rows}, {1}};
}

}  // namespace

OpDef TopK() { return {.name = "TOPK_V2", .inputs = {2}, .outputs = {2}, .steering = {1}, .infer = InferTopK}; }

OpDef NonMaxSuppressionV4() {
  return {.name = "NON_MAX_SUPPRESSION_V4", .inputs = {5}, .outputs = {2}, .steering = {2}, .infer = InferSuppression};
}

OpDef NonMaxSuppressionV5() {
  return {.name = "NON_MAX_SUPPRESSION_V5", .inputs = {6}, .outputs = {3}, .steering = {2}, .infer = InferSuppression};
}

OpDef DetectionPostProcess() {
  return {
      .name = "TFLite_Detection_PostProcess", .inputs = {3}, .outputs = {4}, .infer = InferPostProcess, .custom = true};
}

}  // namespace allot::ops
