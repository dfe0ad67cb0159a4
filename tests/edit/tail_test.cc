#include "allot/tools/tail.h"

#include <cmath>

#include "allot/tools/builder.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace allot::test {
namespace {

using Numbers = std::vector<double>;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

// The inputs are i0, i1, ... and the outputs o0, o1, ...
Result<Model> Custom(const std::string& type, const std::vector<Shape>& inputs, const std::vector<Shape>& outputs,
                     const OperatorOptions& options) {
  ModelBuilder builder;
  const auto declare = [&](const std::string& prefix, const std::vector<Shape>& shapes) {
    std::vector<std::string> names;
    for (const Shape& shape : shapes)
      ValueOf(builder.AddTensor({.name = names.emplace_back(prefix + std::to_string(names.size())), .shape = shape}));
    return names;
  };
  const auto in = declare("i", inputs);
  const auto out = declare("o", outputs);
  EXPECT_TRUE(Succeeds(builder.AddCustomOperator(type, in, out, options)));
  return builder.Build(in, out);
}

TEST(TailOperators, TheLowestClassWinsATieAndNanLoses) {
  const Model model = ValueOf(Custom("PostProcess_Max", {{1, 3, 4}}, {{1, 3}, {1, 3}}, {{"skip", 1.0}}));
  const auto best = RunWith(model, {{9, 1, 2, 2, 9, NAN, -INFINITY, NAN, 9, NAN, NAN, NAN}});
  EXPECT_THAT(best[0].numbers, ElementsAre(2, -INFINITY, testing::IsNan()));
  EXPECT_THAT(best[1].numbers, ElementsAre(1, 1, 0));
  EXPECT_TRUE(FailsWith(Custom("PostProcess_Max", {{1, 3, 4}}, {{1, 3}, {1, 3}}, {{"skip", 4}}), "skip is 4"));
}

TEST(TailOperators, AFieldWithoutALengthHasNoOutput) {
  OperatorOptions options = {
      {"y_offset", 1}, {"y_lengh", 1}, {"scores_offset", 2}, {"scores_lengh", 2}, {"max_score", true}};
  const auto fields =
      RunWith(ValueOf(Custom("PostProcess_Unpack", {{1, 1, 4}}, {{1, 1}, {1, 1}, {1, 1}}, options)), {{9, 8, 1, 2}});
  EXPECT_THAT((Numbers{fields[0].numbers[0], fields[1].numbers[0], fields[2].numbers[0]}), ElementsAre(8, 2, 1));
  options["scores_lengh"] = 3;
  EXPECT_TRUE(FailsWith(Custom("PostProcess_Unpack", {{1, 1, 4}}, {{1, 1}, {1, 1}, {1, 1}}, options), "lies outside"));
}

Result<Model> Suppression(OperatorOptions options) {
  options.merge(OperatorOptions{{"input_coordinate_x1", 0},
                                {"input_coordinate_y1", 1},
                                {"input_coordinate_x2", 2},
                                {"input_coordinate_y2", 3},
                                {"input_score_idx", 4},
                                {"output_detection_boxes_index_idx ", 4},
                                {"max_detections", 4},
                                {"nms_score_threshold", 0.5},
                                {"nms_iou_threshold", 0.5}});
  return Custom("TFLite_Detection_NMS", {{1, 3}, {1, 3}, {1, 3}, {1, 3}, {1, 3, 2}},
                {{1, 4, 4}, {1, 4}, {1, 4}, {1}, {1, 4}}, options);
}

TEST(TailOperators, SuppressionAtItsThresholdsAndTies) {
  // Box 1 is half of box 0, and box 2 is the same as box 0. Every score that passes is just the threshold.
  const std::vector<Numbers> inputs = {{0, 0, 0}, {0, 0, 0}, {1, 0.5, 1}, {1, 1, 1}, {NAN, 0.5, 0.5, 0.4, 0.5, 0.5}};
  const auto fast = RunWith(ValueOf(Suppression({})), inputs);
  EXPECT_THAT(fast[3].numbers, ElementsAre(2));
  EXPECT_THAT(fast[1].numbers, ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(fast[4].numbers, ElementsAre(0, 1, 0, 0));
  const auto normal = RunWith(ValueOf(Suppression({{"nms", 1.0}})), inputs);
  EXPECT_THAT(normal[1].numbers, ElementsAre(0, 0, 1, 0));
  EXPECT_THAT(normal[4].numbers, ElementsAre(1, 2, 0, 0));
}

TEST(TailOperators, BadOptionsOfSuppressionAreNamed) {
  EXPECT_TRUE(FailsWith(Suppression({{"clip", 2}}), "clip is 2, but must be 0 or 1"));
  EXPECT_TRUE(FailsWith(Suppression({{"max_detections", 1.5}}), "max_detections is 1.5"));
  EXPECT_TRUE(FailsWith(Suppression({{"input_score_idx", 5}}), "input_score_idx is 5"));
  EXPECT_TRUE(FailsWith(Suppression({{"output_detection_boxes_index_idx", 3}}), "output 3 two meanings"));
  EXPECT_TRUE(FailsWith(Suppression({{"num_classes", 5}}), "num_classes is 5"));
  EXPECT_TRUE(FailsWith(Suppression({{"max_classes_per_detection", 2}}), "must be 1"));
}

// Every form of the tail must find just this box, as (y1, x1, y2, x2), of class 1.
void ExpectFinds(TailConfig config, const std::vector<Numbers>& heads, const Numbers& box, double score) {
  config.max_detections = 2;
  for (const int form : {0, 1, 2}) {
    SCOPED_TRACE(form);
    config.per_class = form == 1;
    config.builtins_only = form == 2;
    const Model tail = ValueOf(BuildTail(config));
    EXPECT_EQ(tail.module().operator_set, config.builtins_only ? "builtins" : "custom");
    const std::vector<Values> found = RunWith(tail, heads);
    EXPECT_THAT(found[0].numbers, Pointwise(DoubleNear(1e-4), Numbers{box[0], box[1], box[2], box[3], 0, 0, 0, 0}));
    EXPECT_THAT(found[1].numbers, ElementsAre(1, 0));
    EXPECT_THAT(found[2].numbers, ElementsAre(DoubleNear(score, 1e-4), 0));
    EXPECT_THAT(found[3].numbers, ElementsAre(1));
  }
}

// `size` values of `fill`, with `values` from `position` on.
Numbers Head(size_t size, double fill, size_t position, const Numbers& values) {
  Numbers head(size, fill);
  std::ranges::copy(values, head.begin() + static_cast<ptrdiff_t>(position));
  return head;
}

TEST(Recipes, AnchoredYolo) {
  // Two anchors on 2 rows of 4 cells. The box is the second anchor's in row 1, column 2.
  const double three_quarters = std::log(3);
  const Numbers box = {three_quarters, 0, three_quarters, 0, 20, -20, 0};
  const Numbers head = Head(2 * 4 * 14, -20, (6 * 2 + 1) * 7, box);
  TailConfig config = {.recipe = Recipe::kYoloV3,
                       .heads = {{.shape = {1, 2, 4, 14}, .anchors = {1, 1, 8, 4}}},
                       .input_width = 64,
                       .input_height = 32};
  ExpectFinds(config, {head}, {0.75 - 0.0625, 0.6875 - 0.1875, 0.75 + 0.0625, 0.6875 + 0.1875}, 0.5);
  config.recipe = Recipe::kYoloV2;
  ExpectFinds(config, {head}, {0.75 - 1, 0.6875 - 3, 0.75 + 1, 0.6875 + 3}, 0.5);
  config.recipe = Recipe::kYoloV5;
  const Numbers found = {0.75 - 0.0625, 0.75 - 2.25 / 16, 0.75 + 0.0625, 0.75 + 2.25 / 16};
  ExpectFinds(config, {head}, found, 0.5);
  config.heads[0].shape = {1, 2, 2, 4, 7};
  config.activated = true;
  ExpectFinds(config, {Head(2 * 4 * 14, 0, (8 + 6) * 7, {0.75, 0.5, 0.75, 0.5, 1, 0, 0.5})}, found, 0.5);
}

TEST(Recipes, YoloV1) {
  Numbers head = Head(4 * (2 + 10), 0, 16 + 3 * 4, {0.5, 0.25, 0.5, 0.4});  // The second box of cell 1.
  head[3] = 0.8;
  head[8 + 3] = 0.5;
  ExpectFinds({.recipe = Recipe::kYoloV1, .heads = {{.shape = {1, 48}}}, .grid = 2}, {head},
              {0.045, 0.625, 0.205, 0.875}, 0.4);
}

TEST(Recipes, YoloV8InOneHeadOrTwo) {
  Numbers cell(64, -20);
  for (const int bin : {0, 1, 16 + 2, 32 + 3, 48 + 1}) cell[bin] = 20;
  const Numbers box = {-1.5, 0.5, 1.5, 2.25};
  ExpectFinds({.recipe = Recipe::kYoloV8, .heads = {{.shape = {1, 1, 2, 2}}, {.shape = {1, 1, 2, 64}}}},
              {{-20, -20, -20, 0}, Head(128, 0, 64, cell)}, box, 0.5);
  cell.insert(cell.end(), {-20, 0});
  ExpectFinds({.recipe = Recipe::kYoloV8, .heads = {{.shape = {1, 1, 2, 66}}}}, {Head(132, -20, 66, cell)}, box, 0.5);
}

TEST(Recipes, ExportsThatDecodeTheirOwnBoxes) {
  const Numbers box = {0.2, 0.4, 0.6, 0.6};
  ExpectFinds({.recipe = Recipe::kYoloV5, .heads = {{.shape = {1, 8, 7}}}},
              {Head(56, 0, 14, {0.5, 0.4, 0.2, 0.4, 0.5, 0, 0.8})}, box, 0.4);
  ExpectFinds({.recipe = Recipe::kYoloV8,
               .heads = {{.shape = {1, 6, 1}}},
               .classes = 2,
               .input_width = 100,
               .input_height = 50,
               .pixel_boxes = true},
              {{50, 20, 20, 20, 0, 0.8}}, box, 0.8);
  EXPECT_TRUE(FailsWith(BuildTail({.recipe = Recipe::kYoloV5, .heads = {{.shape = {1, 84, 8400}}}}),
                        "[1, boxes, 5 + classes]"));
}

TEST(Recipes, SsdInBothConventions) {
  const double doubles = 5 * std::log(2);
  const Numbers box = {0.4, 0.14, 0.6, 0.94};
  TailConfig config = {.recipe = Recipe::kSsd,
                       .heads = {{.shape = {1, 1, 4}}, {.shape = {1, 1, 3}}},
                       .ssd_anchors = {0.5F, 0.5F, 0.2F, 0.4F}};
  ExpectFinds(config, {{0, 1, 0, doubles}, {0.9, 0.1, 0.6}}, box, 0.6);
  config.convention = TailConfig::Convention::kCaffe;
  config.ssd_anchors = {0.3F, 0.4F, 0.7F, 0.6F};
  ExpectFinds(config, {{1, 0, doubles, 0}, {0.9, 0.1, 0.6}}, box, 0.6);
  config.ssd_anchors.resize(8);
  EXPECT_TRUE(FailsWith(BuildTail(config), "the anchors have the shape [2, 4], but the boxes' head has [1, 1, 4]"));
}

TEST(TailFile, IsReadAndCheckedAgainstTheBackbone) {
  const TemporaryFolder folder;
  const auto load = [&](const std::string& text) {
    return TailConfig::Load(folder.Write("tail.toml", "recipe = 'yolov3'\n" + text));
  };
  GraphBuilder graph;
  graph.Op("NEG", {graph.Input({}, {1, 4, 4, 14})});
  const Model backbone = graph.Build();
  const auto attach = [&](const std::string& text) { return AttachTail(backbone, ValueOf(load(text))); };
  EXPECT_EQ(ValueOf(attach("format = 1\nmax_detections = 7\n[[heads]]\nanchors = [1, 2, 3, 4]")).outputs()[0].shape,
            Shape({1, 7, 4}));
  EXPECT_TRUE(FailsWith(attach("[[heads]]\nanchors = [1, 2, 3, 4, 5, 6]"),
                        "[3, 2], which does not fit head 't1' of the shape [1, 4, 4, 14]"));
  EXPECT_TRUE(FailsWith(attach("classes = 3\n[[heads]]\nanchors = [1, 2, 3, 4]"),
                        "classes is 3, but a head of the shape [1, 4, 4, 14] has 2"));
  EXPECT_TRUE(
      FailsWith(attach("[[heads]]\nshape = [1, 2, 2, 14]"), "[1, 2, 2, 14] in the configuration, but [1, 4, 4, 14]"));
  EXPECT_TRUE(FailsWith(load("scroe = 0.5"), "tail.toml:2: there is no key 'scroe' here; did you mean 'score'?"));
  EXPECT_TRUE(FailsWith(load("iou = 45"), "must be from 0 to 1"));
  EXPECT_TRUE(FailsWith(load("format = 2"), "reads format 1"));
}

}  // namespace
}  // namespace allot::test
