#include "allot/tools/findings.h"

#include <cmath>

#include "tests/support/arrays.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

Findings Find(const std::vector<Array>& outputs, const LoadedInput* input = nullptr, std::string_view names = "") {
  std::vector<TensorView> views;
  views.reserve(outputs.size());
  for (const Array& output : outputs) views.push_back(output.view());
  if (names.empty()) return ValueOf(Interpret(views, nullptr, input));
  const Labels labels = ValueOf(Labels::Parse(BytesOf(names)));
  return ValueOf(Interpret(views, &labels, input));
}

// A black 200x100 picture, letterboxed into a square input.
LoadedInput Letterboxed(int side) {
  return {.array = {.info = {.shape = {1, side, side, 3}}},
          .picture = SourcePicture{ValueOf(Picture::Black(200, 100)), {0, -50, 200, 150}}};
}

bool IsBlack(const Picture& picture, int x, int y) { return *picture.pixel(x, y) == 0; }

TEST(Findings, SummarizeRealValues) {
  const Findings findings = Find({ArrayOf<float>({2, 2}, {NAN, 1, 4, HUGE_VALF}),
                                  ArrayOf<int8_t>({2}, {-2, 8}, {{0.5}, {2}}), ArrayOf<float>({0}, {})});
  EXPECT_THAT(findings.summaries,
              ElementsAre(FieldsAre(1, 4, 2.5, 2, 2), FieldsAre(-2, 3, 0.5, 2, 0), FieldsAre(0, 0, 0, 0, 0)));
}

TEST(Findings, ListTheTopClasses) {
  const Findings findings = Find(
      {ArrayOf<float>({}, {1}), ArrayOf<uint8_t>({1, 1, 6}, {2, 8, 4, 8, 0, 1}, {{0.125}, {0}})}, nullptr, "a\nb\nc");
  ASSERT_EQ(findings.classifications.size(), 1);
  EXPECT_EQ(findings.classifications[0].output, 1);
  EXPECT_THAT(findings.classifications[0].top,
              ElementsAre(FieldsAre(1, "b", 1), FieldsAre(3, "class 3", 1), FieldsAre(2, "c", 0.5),
                          FieldsAre(0, "a", 0.25), FieldsAre(5, "class 5", 0.125)));
  EXPECT_THAT(Find({ArrayOf<float>({2}, {NAN, 1})}).classifications[0].top, ElementsAre(FieldsAre(1, "class 1", 1)));
  EXPECT_THAT(Find({ArrayOf<int32_t>({2}, {1, 2}), ArrayOf<float>({2, 1}, {1, 2})}).classifications, IsEmpty());
}

TEST(Findings, WarnOfLabelsForAnotherNumberOfClasses) {
  const Array scores = ArrayOf<float>({1, 3}, {0, 1, 0});
  EXPECT_EQ(Find({scores}, nullptr, "a\nb\nc").label_warning, "");
  EXPECT_THAT(Find({scores}, nullptr, "a\nb").label_warning, HasSubstr("cover 2 classes, but output 0 has 3"));
}

class Detector : public testing::Test {
 protected:
  // The rows: the lower right of the picture, more than all of it, on the top bar, unsure, and unused.
  const Array boxes =
      ArrayOf<float>({1, 5, 4}, {0.5, 0.5, 0.625, 0.75, -1, -1, 2, 2, 0, 0, 0.125, 1, 0, 0, 1, 1, 0, 0, 1, 1});
  const Array classes = ArrayOf<float>({1, 5}, {1, 0, 0, 0, 0});
  const Array scores = ArrayOf<float>({1, 5}, {0.5, 0.75, 0.875, 0.125, 1});
  const Array count = ArrayOf<float>({1}, {4});
  const LoadedInput input = Letterboxed(8);
};

TEST_F(Detector, IsRecognizedInAnyOrderAndMappedToThePicture) {
  for (const std::vector<Array>& outputs :
       {std::vector{boxes, classes, scores, count}, {scores, boxes, count, classes}, {boxes, scores, classes, count}}) {
    const Findings findings = Find(outputs, &input, "cat\ndog");
    EXPECT_THAT(findings.detections, Optional(ElementsAre(FieldsAre(FieldsAre(0, "cat", 0.75), Box{0, 0, 200, 100}),
                                                          FieldsAre(FieldsAre(1, "dog", 0.5), Box{100, 50, 150, 75}))));
    EXPECT_THAT(findings.classifications, IsEmpty());
  }
  EXPECT_EQ(Find({boxes, classes, scores, count}).detections->back().box, (Box{0.5, 0.5, 0.75, 0.625}));
}

TEST_F(Detector, SurvivesNonsense) {
  EXPECT_EQ(Find({boxes, classes, scores, ArrayOf<float>({1}, {1e9})}, &input).detections->size(), 3);
  EXPECT_FALSE(Find({boxes, classes, scores, ArrayOf<float>({1}, {NAN})}).detections);
  EXPECT_FALSE(Find({boxes, scores, scores, count}).detections);
  EXPECT_THAT(Find({ArrayOf({1, 5, 4}, std::vector(20, NAN)), classes, scores, count}).detections, Optional(IsEmpty()));
}

TEST_F(Detector, IsDrawnAsOutlinesWithCaptions) {
  const Picture& original = input.picture->original;
  const Picture drawn = ValueOf(Draw(original, Find({boxes, classes, scores, count}, &input, "cat\nÉlan 猫")));
  EXPECT_FALSE(IsBlack(drawn, 100, 60));
  EXPECT_FALSE(IsBlack(drawn, 149, 74));
  EXPECT_TRUE(IsBlack(drawn, 125, 60));

  // The caption's first letter, above the box.
  std::string letter;
  for (int y = 41; y < 48; ++y) {
    for (int x = 102; x < 107; ++x) letter += IsBlack(drawn, x, y) ? '#' : '.';
    letter += ' ';
  }
  EXPECT_EQ(letter, "##### #.... #.... ####. #.... #.... ##### ");

  EXPECT_EQ(ValueOf(Draw(original, Find({boxes, classes, scores, ArrayOf<float>({1}, {0})}))), original);
  EXPECT_FALSE(IsBlack(ValueOf(Draw({1, 1, {0, 0, 0}}, Find({boxes, classes, scores, count}, &input))), 0, 0));
}

TEST(Mask, FromAClassMapLeavesOutTheBars) {
  const LoadedInput input = Letterboxed(64);
  for (const Shape& shape : {Shape{1, 4, 2}, Shape{1, 4, 2, 1}}) {
    const Findings findings = Find({ArrayOf<int64_t>(shape, {7, 7, 0, 0, 0, 1, 7, 7})}, &input, "sky\ncat");
    ASSERT_TRUE(findings.mask);
    EXPECT_THAT(findings.mask->shares, ElementsAre(FieldsAre(0, "sky", 0.75), FieldsAre(1, "cat", 0.25)));

    const Picture drawn = ValueOf(Draw(input.picture->original, findings));
    EXPECT_FALSE(IsBlack(drawn, 100, 50));
    EXPECT_TRUE(IsBlack(drawn, 99, 50));
    EXPECT_TRUE(IsBlack(drawn, 100, 49));
    EXPECT_FALSE(IsBlack(drawn, 0, 0)) << "the legend";
  }
}

TEST(Mask, FromScoresAtTheInputsResolution) {
  const LoadedInput input = Letterboxed(2);
  const Array scores = ArrayOf<float>({1, 2, 2, 2}, {1, 2, 4, 3, -1, -1, -9, 0});
  EXPECT_THAT(Find({scores}, &input).mask->classes, ElementsAre(1, 0, 0, 1));
  EXPECT_THAT(Find({ArrayOf<float>({1, 2, 2, 1}, {0, 0.4F, 0.6F, 1})}, &input).mask->classes, ElementsAre(0, 0, 1, 1));

  const LoadedInput larger = Letterboxed(4);
  EXPECT_FALSE(Find({scores}, &larger).mask);
  EXPECT_FALSE(Find({ArrayOf<float>({1, 2, 2, 1}, {0, 1, 2, 3})}, &input).mask);
  EXPECT_FALSE(Find({ArrayOf<int32_t>({1, 2, 2}, {0, 1, 2, 30000})}, &input).mask);
}

TEST(Draw, NeedsDetectionsOrAMask) {
  EXPECT_TRUE(FailsWith(Draw({1, 1, {0, 0, 0}}, Find({ArrayOf<float>({2}, {0, 1})})), "nothing to draw"));
}

}  // namespace
}  // namespace allot::test
