#include "analysis/eval/average_precision.h"

#include <gtest/gtest.h>

namespace allot::eval {
namespace {

constexpr Box kLeft = {0, 0, 10, 10};
constexpr Box kRight = {20, 0, 30, 10};
constexpr Box kElsewhere = {50, 50, 60, 60};

Detection Found(const Box& box, double score, int64_t category = 0) {
  return {{.index = category, .score = score}, box};
}

auto MeansOf(const std::vector<Detection>& found, const std::vector<Object>& truth) {
  AveragePrecision precision;
  precision.Add(found, truth);
  return precision.Means();
}

TEST(AveragePrecision, InterpolatesOverRecalls) {
  // The precision is 1 for the 51 recalls up to a half, and 2/3 for the rest. A second hit on an object is a miss.
  const auto means = MeansOf({Found(kLeft, 0.9), Found(kLeft, 0.8), Found(kRight, 0.7)}, {{0, kLeft}, {0, kRight}});
  EXPECT_NEAR(means[0], (51 + 50 * 2.0 / 3) / 101, 1e-12);
}

TEST(AveragePrecision, CountsALooseBoxOnlyAtLowThresholds) {
  const auto means = MeansOf({Found({0, 0, 10, 7.2}, 0.9)}, {{0, kLeft}});
  EXPECT_EQ(means[4], 1);
  EXPECT_EQ(means[5], 0);
}

TEST(AveragePrecision, IgnoresWhatIsFoundInACrowd) {
  const std::vector<Object> truth = {{0, {40, 40, 100, 100}, true}, {0, kLeft}};
  EXPECT_EQ(MeansOf({Found(kElsewhere, 0.9), Found(kElsewhere, 0.8), Found(kLeft, 0.7)}, truth)[0], 1);
}

TEST(AveragePrecision, AveragesOverTheCategoriesThatHaveObjects) {
  EXPECT_EQ(MeansOf({Found(kElsewhere, 0.9, 7), Found(kLeft, 0.8)}, {{0, kLeft}, {1, kRight}})[0], 0.5);
}

TEST(AveragePrecision, TakesAHundredDetectionsOfACategory) {
  std::vector<Detection> found(100, Found(kElsewhere, 0.9));
  found.push_back(Found(kLeft, 0.1));
  EXPECT_EQ(MeansOf(found, {{0, kLeft}})[0], 0);
}

}  // namespace
}  // namespace allot::eval
