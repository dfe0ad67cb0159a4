#include "allot/tools/bench.h"

#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using testing::ElementsAre;
using testing::Field;

std::vector<BenchResult> BenchOn(const Options& options) {
  GraphBuilder b;
  b.Op("RELU", {b.Input(Spanning(DataType::kInt8, 1), {1000})});
  const Model model = b.Build();
  return ValueOf(
      Bench(model, options, ValueOf(LoadInputs(model.inputs(), {}, {}, {}, 0)), {.min_runs = 25, .min_seconds = 0}));
}

TEST(Bench, TimesThePlanThatIsNamed) {
  const std::vector<BenchResult> results = BenchOn(On({"cpu", "none"}));
  ASSERT_THAT(results, ElementsAre(Field(&BenchResult::plan, "cpu,none")));
  EXPECT_EQ(results[0].runs, 25);
  EXPECT_FALSE(results[0].simulated);
  EXPECT_GT(results[0].min_us, 0);
  EXPECT_LE(results[0].min_us, results[0].median_us);
  EXPECT_LE(results[0].median_us, results[0].p90_us);
}

TEST(Bench, ASimulatedChipGivesOnlySimulatedTimes) {
  const std::vector<BenchResult> results = BenchOn({.npu = "rk3588"});
  EXPECT_THAT(results, ElementsAre(Field(&BenchResult::plan, "npu"), Field(&BenchResult::plan, "xnnpack"),
                                   Field(&BenchResult::plan, "priority")));
  EXPECT_THAT(results,
              testing::Each(testing::AllOf(Field(&BenchResult::simulated, true), Field(&BenchResult::runs, 0))));
}

}  // namespace
}  // namespace allot::test
