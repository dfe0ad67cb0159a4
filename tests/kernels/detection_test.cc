#include "core/ops/detection.h"

#include <cmath>

#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

// Box 1 covers half of box 0 and has its corners swapped; box 2 lies apart.
std::vector<Values> Suppress(double iou, double least_score, std::optional<double> sigma) {
  GraphBuilder b;
  std::vector<int> inputs = {b.Input({}, {3, 4}), b.Input({}, {3}), b.Ints({4}), b.Constant({}, {}, {iou}),
                             b.Constant({}, {}, {least_score})};
  if (sigma) {
    inputs.push_back(b.Constant({}, {}, {*sigma}));
    b.MultiOp("NON_MAX_SUPPRESSION_V5", inputs, {{kInt32}, {}, {kInt32}});
  } else {
    b.MultiOp("NON_MAX_SUPPRESSION_V4", inputs, {{kInt32}, {kInt32}});
  }
  return RunWith(b.Build(), {{0, 0, 2, 2, 2, 1, 0, 0, 5, 5, 6, 6}, {0.9, 0.8, 0.75}});
}

TEST(NonMaxSuppression, DropsOverlapsAndPadsWithZeros) {
  EXPECT_THAT(Suppress(0.5, 0, {})[0].numbers, ElementsAre(0, 2, 0, 0));
  EXPECT_THAT(Suppress(0.5, 0, {})[1].numbers, ElementsAre(2));
  EXPECT_THAT(Suppress(0.51, 0, {})[0].numbers, ElementsAre(0, 1, 2, 0));
  EXPECT_THAT(Suppress(0.51, 0.75, {})[1].numbers, ElementsAre(2));
}

TEST(NonMaxSuppression, SoftSuppressionLowersScoresAndRanksAgain) {
  const auto outputs = Suppress(1, 0, 0.5);
  EXPECT_THAT(outputs[0].numbers, ElementsAre(0, 2, 1, 0));
  EXPECT_THAT(outputs[1].numbers, Pointwise(DoubleNear(1e-6), {0.9, 0.75, 0.8 * std::exp(-0.25), 0.0}));
}

class SsdPostProcess : public testing::Test {
 protected:
  // Anchors 0 and 1 coincide. Box 2 moves down by half its height, and doubles in width.
  Model Build(const Kind& scores_kind = {}) {
    GraphBuilder b;
    const int encodings = b.Constant({}, {1, 3, 4}, {0, 0, 0, 0, 0, 0, 0, 0, 5, 0, 0, 5 * std::log(2)});
    const int anchors = b.Constant({}, {3, 4}, {0.5, 0.5, 1, 1, 0.5, 0.5, 1, 1, 10, 10, 2, 2});
    b.MultiOp("TFLite_Detection_PostProcess", {encodings, b.Input(scores_kind, {1, 3, 3}), anchors}, {{}, {}, {}, {}},
              attrs);
    return b.Build();
  }
  // The background comes first.
  std::vector<Values> Detect() { return RunWith(Build(), {{1, 0.75, 0.125, 1, 0.25, 0.625, 1, 0.5, 0.5}}); }

  ops::DetectionPostProcessAttrs attrs = {.max_detections = 4,
                                          .max_classes_per_detection = 1,
                                          .class_count = 2,
                                          .score_threshold = 0.5F,
                                          .iou_threshold = 0.5F,
                                          .y_scale = 10,
                                          .x_scale = 10,
                                          .h_scale = 5,
                                          .w_scale = 5};
};

TEST_F(SsdPostProcess, FastModeSuppressesAcrossClasses) {
  const auto outputs = Detect();
  EXPECT_THAT(outputs[0].numbers, Pointwise(DoubleNear(1e-5), {0, 0, 1, 1, 10, 8, 12, 12, 0, 0, 0, 0, 0, 0, 0, 0}));
  EXPECT_THAT(outputs[1].numbers, ElementsAre(0, 0, 0, 0)) << "a tie goes to the lower class";
  EXPECT_THAT(outputs[2].numbers, ElementsAre(0.75, 0.5, 0, 0)) << "a score at the threshold passes";
  EXPECT_THAT(outputs[3].numbers, ElementsAre(2));
}

TEST_F(SsdPostProcess, FastModeListsSeveralClassesForABox) {
  attrs.max_detections = 1;
  attrs.max_classes_per_detection = 3;
  EXPECT_THAT(Detect()[1].numbers, ElementsAre(0, 1, 0));
  EXPECT_THAT(Detect()[2].numbers, ElementsAre(0.75, 0.125, 0));
  EXPECT_THAT(Detect()[3].numbers, ElementsAre(1));
}

TEST_F(SsdPostProcess, RegularModeSuppressesWithinEachClass) {
  attrs.regular_nms = true;
  EXPECT_THAT(Detect()[1].numbers, ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(Detect()[2].numbers, ElementsAre(0.75, 0.625, 0.5, 0.5));
  attrs.detections_per_class = 1;
  EXPECT_THAT(Detect()[2].numbers, ElementsAre(0.75, 0.625, 0, 0));
}

TEST_F(SsdPostProcess, DequantizesItsInputs) {
  EXPECT_THAT(RunWith(Build(Quantized(kUInt8, 0.125F, 1)), {{9, 7, 2, 9, 3, 6, 9, 5, 5}})[2].numbers,
              ElementsAre(0.75, 0.5, 0, 0));
}

TEST_F(SsdPostProcess, RefusesOptionsThatDoNotFit) {
  attrs.class_count = 1;
  EXPECT_TRUE(FailsWith(Session::Create(Build()), "do not fit 3 boxes of 1 classes"));
  attrs.iou_threshold = 0;
  EXPECT_TRUE(FailsWith(Session::Create(Build()), "nms_iou_threshold"));
}

}  // namespace
}  // namespace allot::test
