#include "core/ops/convolution.h"
#include "core/ops/pooling.h"
#include "formats/tflite/options_reader.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

Status Read(std::string_view name, const std::vector<int32_t>& fields, Node& node) {
  return tflite::ReadCustomAttributes(name, {reinterpret_cast<const uint8_t*>(fields.data()), 4 * fields.size()}, node);
}

TEST(MediaPipeOptions, AreRawFieldsWithTheWidthFirst) {
  Node node;
  ASSERT_TRUE(Succeeds(Read("Convolution2DTransposeBias", {2, 3, 4}, node)));
  const auto conv = std::any_cast<ops::ConvAttrs>(node.attributes);
  EXPECT_EQ(conv.padding, ops::Padding::kValid);
  EXPECT_THAT(conv.stride, testing::FieldsAre(4, 3));

  ASSERT_TRUE(Succeeds(Read("MaxPoolingWithArgmax2D", {1, 2, 3, 4, 5, 3, 99}, node)));
  EXPECT_THAT(std::any_cast<ops::PoolAttrs>(node.attributes),
              testing::FieldsAre(ops::Padding::kSame, testing::FieldsAre(3, 2), testing::FieldsAre(5, 4),
                                 ops::Activation::kRelu6));
}

TEST(MediaPipeOptions, AreCheckedWhereTheyAreUsed) {
  Node node;
  EXPECT_TRUE(FailsWith(Read("Convolution2DTransposeBias", {1, 2}, node), "12 or more"));
  EXPECT_TRUE(FailsWith(Read("Convolution2DTransposeBias", {0, 2, 2}, node), "padding"));
  EXPECT_TRUE(FailsWith(Read("MaxPoolingWithArgmax2D", {1, 2, 2, 2, 2, 4}, node), "activation"));
  EXPECT_TRUE(FailsWith(Read("MaxUnpooling2D", {1, 2, 2, 2, 2}, node), "24 or more"));
  EXPECT_TRUE(Succeeds(Read("MaxUnpooling2D", {0, 2, 2, 2, 2, 9}, node)));
}

}  // namespace
}  // namespace allot::test
