#include "delegates/npu/profile.h"

#include <algorithm>

#include "delegates/npu/measures.h"
#include "tests/support/operator_cases.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace allot::test {
namespace {

using testing::ElementsAre;

std::string Rk3588() { return ReadWholeFile("delegates/npu/profiles/rk3588.toml"); }

std::string Edited(std::string_view from, std::string_view to) {
  std::string text = Rk3588();
  return text.replace(text.find(from), from.size(), to);
}

Result<npu::Profile> Parse(const std::string& text) { return npu::ParseProfile(text, "chip.toml", *AllOperators()); }

TEST(NpuProfile, AUsersFileDrivesPlacement) {
  const TemporaryFolder folder;
  Options options = On({"npu"});
  options.npu = folder.Write("chip.toml", "\xEF\xBB\xBF" + Rk3588() + R"(
[rules."relu.channels"]
operators = ["relu"]
measure = "input_channels"
multiple_of = 16
remedy = "pad the channels"
)");
  GraphBuilder b;
  b.Op("RELU", {b.Input(Spanning(DataType::kInt8, 1), {1, 24})});
  const Refusal refusal = ValueOf(Explain(b.Build(), options)).nodes[0].refusals.at(0);
  EXPECT_EQ(refusal.rule, "relu.channels");
  EXPECT_EQ(refusal.reason, "channel count must be a multiple of 16, is 24");
  EXPECT_EQ(refusal.remedy, "pad the channels");
}

TEST(NpuProfile, BuiltInNamesIgnoreCaseAndOthersAreRefused) {
  EXPECT_EQ(ValueOf(npu::LoadProfile("RK3588", *AllOperators()))->name, "rk3588");
  EXPECT_TRUE(FailsWith(npu::LoadProfile("rk3589", *AllOperators()), "did you mean 'rk3588'?"));
  EXPECT_TRUE(FailsWith(npu::LoadProfile("absent.toml", *AllOperators()), "no such file"));
  EXPECT_TRUE(FailsWith(npu::LoadProfile("./", *AllOperators()), "folder"));
}

TEST(NpuProfile, MistakesGetFileLineAndTheNearestName) {
  const std::string text = Rk3588();
  const auto line = std::ranges::count(text.substr(0, text.find("clock_mhz")), '\n') + 1;
  EXPECT_TRUE(
      FailsWith(Parse(Edited("clock_mhz", "clock_mzh")),
                "chip.toml:" + std::to_string(line) + ": there is no key 'clock_mzh' here; did you mean 'clock_mhz'?"));
  EXPECT_TRUE(FailsWith(Parse(Edited("clock_mhz = 1000", "clock_mhz = 0")), "must be above 0"));
  EXPECT_TRUE(FailsWith(Parse(Edited("clock_mhz = 1000", "clock_mhz = \"fast\"")), "must be a number"));
  EXPECT_TRUE(FailsWith(Parse(Edited("clock_mhz = 1000", "clock_mhz = = 1")), "chip.toml:" + std::to_string(line)));
  EXPECT_TRUE(FailsWith(Parse(Edited("\nCONV_2D", "\nCONV2D")), "did you mean 'CONV_2D'?"));
  EXPECT_TRUE(FailsWith(Parse(Edited("\"int8\"", "\"int9\"")), "there is no precision 'int9'"));
  EXPECT_TRUE(FailsWith(Parse(Edited("measure = \"stride\"", "measure = \"strides\"")), "did you mean 'stride'?"));
  EXPECT_TRUE(FailsWith(Parse(Edited("max = 4", "mx = 4")), "did you mean 'max'?"));
  EXPECT_TRUE(FailsWith(Parse(Edited("max = 4", "")), "a measure needs"));
  EXPECT_TRUE(FailsWith(Parse(Edited("min = 2", "min = 9")), "'min' is above 'max'"));
  EXPECT_TRUE(FailsWith(Parse(Edited("format = 1", "format = 2")), "reads format 1"));
}

TEST(NpuProfile, AnyRuleCanBeAttachedToAnyOperator) {
  const TemporaryFolder folder;
  std::string text = Rk3588();
  for (const npu::Measure& measure : npu::Measures()) {
    text += "[rules." + std::string(measure.name) + "]\nmeasure = '" + std::string(measure.name) +
            "'\nmax = -9\nremedy = ''\n";
  }
  for (const npu::Property& property : npu::Properties()) {
    text +=
        "[rules." + std::string(property.name) + "]\nproperty = '" + std::string(property.name) + "'\nremedy = ''\n";
  }
  Options options = On({"npu"});
  options.npu = folder.Write("all.toml", text);
  for (const auto& [name, model] : OperatorCases(DataType::kInt8)) {
    EXPECT_THAT(SegmentDelegates(ValueOf(Explain(model, options))), ElementsAre("fallback")) << name;
  }
}

}  // namespace
}  // namespace allot::test
