#include <gmock/gmock.h>

#include <cmath>

#include "allot/log.h"
#include "core/half.h"
#include "core/loop_nest.h"
#include "core/quantization.h"
#include "core/text.h"

namespace allot {
namespace {

using testing::ElementsAre;

TEST(Log, LinesHaveRockchipsForm) {
  EXPECT_THAT(FormatLogLine(LogLevel::kWarning, "text"),
              testing::MatchesRegex(R"(W RKNN: \[[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}\] text)"));
}

TEST(Log, NamesCannotSteerATerminal) {
  EXPECT_EQ(Printable("a\nb\x1b[2J\x7f"), "a\\nb\\x1b[2J\\x7f");
  EXPECT_EQ(Printable("crème 猫 🙂"), "crème 猫 🙂");
  EXPECT_EQ(Printable("\xc2\x9b"), "\\xc2\\x9b");                    // A C1 control.
  EXPECT_EQ(Printable("\xe2\x80\xa8"), "\\xe2\\x80\\xa8");           // The line separator.
  EXPECT_EQ(Printable("\xc0\x8a\xe7\x8c"), "\\xc0\\x8a\\xe7\\x8c");  // Overlong, then cut short.
}

TEST(Text, Globs) {
  EXPECT_TRUE(MatchesGlob("head/*", "head/top"));
  EXPECT_TRUE(MatchesGlob("*a*b?", "aabab1"));
  EXPECT_TRUE(MatchesGlob("**", ""));
  EXPECT_FALSE(MatchesGlob("head", "head/top"));
  EXPECT_FALSE(MatchesGlob("*a?", "ba"));
}

TEST(Text, ShortNamesAndSuggestions) {
  EXPECT_EQ(NodeLabel("CONV_2D", "conv1/relu;conv1/bias;conv1"), "CONV_2D(conv1/relu)");
  const std::string names[] = {"left", "right"};
  EXPECT_EQ(Suggestion("RIHGT", names), "; did you mean 'right'?");
  EXPECT_EQ(Suggestion("centre", names), "");
}

TEST(Half, EveryValueSurvivesARoundTrip) {
  for (uint32_t bits = 0; bits < 0x10000; ++bits) {
    const float value = HalfToFloat(static_cast<uint16_t>(bits));
    ASSERT_EQ(std::isnan(value), (bits & 0x7FFF) > 0x7C00);
    if (std::isnan(value)) continue;
    ASSERT_EQ(FloatToHalf(value), bits);
  }
}

TEST(Half, RoundsToNearestEven) {
  EXPECT_EQ(HalfToFloat(0x3C00), 1);
  EXPECT_EQ(RoundToHalf(2049), 2048);
  EXPECT_EQ(RoundToHalf(2051), 2052);
  EXPECT_EQ(RoundToHalf(65519), 65504);
  EXPECT_EQ(RoundToHalf(-65520), -INFINITY);
  EXPECT_EQ(RoundToHalf(0x1p-25F), 0);
  EXPECT_EQ(RoundToHalf(0x1.8p-24F), 0x1p-23F);
}

TEST(Quantizer, RoundsHalvesAwayFromZeroAndSaturates) {
  const Quantizer quantizer({.type = DataType::kInt8, .quantization = {{0.5F}, {10}}});
  EXPECT_EQ(quantizer.Quantize(0.25F), 11);
  EXPECT_EQ(quantizer.Quantize(-1.25F), 7);
  EXPECT_EQ(quantizer.Quantize(std::nextafter(0.25F, 0.0F)), 10);
  EXPECT_EQ(quantizer.Quantize(INFINITY), 127);
  EXPECT_EQ(quantizer.Quantize(NAN), -128);
}

TEST(LoopNest, MergesWhatIsContiguousAndVisitsEveryRow) {
  EXPECT_EQ(BroadcastLoops<2>({2, 3, 4}, {Shape{2, 3, 4}, Shape{2, 3, 4}}).loops().size(), 1);
  std::vector<int64_t> offsets;
  BroadcastLoops<1>({2, 3, 4}, {Shape{3, 1}}).ForEachRow([&](const auto& row) { offsets.push_back(row[0]); });
  EXPECT_THAT(offsets, ElementsAre(0, 1, 2, 0, 1, 2));
  BroadcastLoops<1>({0, 3, 4}, {Shape{3, 1}}).ForEachRow([](const auto&) { FAIL() << "an empty nest has no rows"; });
}

}  // namespace
}  // namespace allot
