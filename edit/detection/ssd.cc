#include "core/error.h"
#include "core/ops/normalization.h"
#include "edit/detection/recipes.h"

namespace allot::edit {

Result<Candidates> DecodeSsd(const Tail& tail) {
  const TailConfig& config = tail.config;
  Editor& editor = tail.editor;
  ALLOT_REQUIRE(config.heads.size() == 2, kInvalidInput, "an SSD has 2 heads, its boxes and its scores, and not {}",
                config.heads.size());
  const int64_t boxes = std::ssize(config.ssd_anchors) / 4;
  const auto fits_anchors = [&](size_t head) { return ElementCount(config.heads[head].shape) == 4 * boxes; };
  const size_t box_head = !fits_anchors(0) && fits_anchors(1) ? 1 : 0;
  ALLOT_REQUIRE(fits_anchors(box_head) && config.ssd_anchors.size() % 4 == 0, kInvalidInput,
                "the anchors have the shape {}, but the boxes' head has {}", ToString(Shape{boxes, 4}),
                ToString(config.heads[box_head].shape));
  const Shape& score_shape = config.heads[1 - box_head].shape;
  const int64_t columns = ElementCount(score_shape) / boxes;
  ALLOT_REQUIRE(columns * boxes == ElementCount(score_shape), kInvalidInput,
                "the anchors have the shape {}, but the scores' head has {}", ToString(Shape{boxes, 4}),
                ToString(score_shape));
  const int64_t background = config.classes == columns || columns == 1 ? 0 : 1;
  ALLOT_TRY(tail.CheckClasses(columns - background, score_shape));

  const bool caffe = config.convention == TailConfig::Convention::kCaffe;
  const auto describe = [&](size_t axis) {
    BoxDecoding::Axis decoding = {.centre_function = {"MUL", config.variances[axis]},
                                  .origin = std::vector<float>(boxes),
                                  .size_function = {"MUL", config.variances[axis + 2]},
                                  .prior = std::vector<float>(boxes),
                                  .size_scale = {0.5F}};
    for (int64_t box = 0; box < boxes; ++box) {
      const float* anchor = &config.ssd_anchors[4 * box + (caffe ? axis : 1 - axis)];
      decoding.origin[box] = caffe ? (anchor[0] + anchor[2]) / 2 : anchor[0];
      decoding.prior[box] = caffe ? anchor[2] - anchor[0] : anchor[2];
    }
    decoding.gain = decoding.prior;
    return decoding;
  };
  const std::vector<int> t = tail.Unpack(editor.Reshape(tail.head(box_head), {1, boxes, 4}), 4);
  const std::array encodings = caffe ? std::array{t[0], t[1], t[2], t[3]} : std::array{t[1], t[0], t[3], t[2]};
  ALLOT_ASSIGN(const Corners corners, DecodeBoxes(editor, {describe(0), describe(1)}, encodings));

  int scores = editor.Reshape(tail.head(1 - box_head), {1, boxes, columns});
  const bool activated = config.activated.value_or(true);
  if (!activated && caffe) scores = editor.Op("SOFTMAX", {scores}, ops::SoftmaxAttrs());
  return Candidates{corners, scores, !activated && !caffe, background};
}

}  // namespace allot::edit
