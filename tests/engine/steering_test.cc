// The user's means of steering placement: policies, pins, caps and saved plans.
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

// ADD, SIN and TANH in a row. Only the portable kernels take SIN on the CPU, and the NPU does not.
Model Chain(int64_t size = 8, float peak = 2, const std::string& last = "TANH") {
  GraphBuilder b;
  const int x = b.Input({}, {1, size});
  b.Op(last, {b.Op("SIN", {b.Op("ADD", {x, b.Constant({}, {1}, {peak})})})});
  return b.Build();
}

Options OnChip() { return {.npu = "rk3588", .allow_fp16 = true, .threads = 1}; }

std::vector<std::string> Placed(const Model& model, const Options& options) {
  return SegmentDelegates(ValueOf(Session::Create(model, options)).plan());
}

SavedPlan Saved(const Model& model, const Options& options) {
  const SavedPlan plan = ValueOf(SavedPlan::Of(model, ValueOf(Explain(model, options)), options));
  return ValueOf(SavedPlan::FromJson(plan.ToJson()));
}

TEST(Policy, IsCostUnlessDelegatesOrAChipAreNamed) {
  EXPECT_EQ(ValueOf(Explain(Chain(), {.tuning = "none"})).policy, "cost");
  EXPECT_EQ(ValueOf(Explain(Chain(), On({"cpu"}))).policy, "priority");
  Options options = OnChip();
  EXPECT_THAT(Placed(Chain(), options), ElementsAre("npu", "fallback", "npu"));
  options.policy = Policy::kCost;
  EXPECT_THAT(Placed(Chain(), options), testing::Not(Contains("npu")));
}

TEST(Policy, CostKeepsToTheFirstDelegateUnderStrict) {
  Options options = OnChip();
  options.policy = Policy::kCost;
  options.strict = true;
  options.allow_fallback = {"SIN", "TANH"};
  const std::vector<std::string> placed = Placed(Chain(), options);
  EXPECT_EQ(placed.front(), "npu");
  EXPECT_NE(placed.back(), "npu");
}

TEST(Pins, MoveOperatorsWithoutAWarningAndTheLastOneCounts) {
  LogRecorder log;
  Options options = OnChip();
  options.pins = {{"*", "CPU"}, {"tanh", "npu"}};
  options.strict = true;
  options.log = log.At(LogLevel::kWarning);
  EXPECT_THAT(Placed(Chain(), options), ElementsAre("xnnpack", "fallback", "npu"));
  EXPECT_THAT(log.lines(), testing::Not(Contains(HasSubstr("ADD"))));
}

TEST(Pins, MayNameADelegateThatIsNotListed) {
  Options options = On({"none"});
  options.pins = {{"TANH", "xnnpack"}};
  EXPECT_THAT(Placed(Chain(), options), ElementsAre("fallback", "xnnpack"));
}

TEST(Pins, AreRefusedWithTheReason) {
  Options options = OnChip();
  options.pins = {{"TAHN", "cpu"}};
  EXPECT_TRUE(
      FailsWith(Session::Create(Chain(), options), "matches no operator type and no node name; did you mean 'TANH'"));
  options.pins = {{"SIN", "npu"}};
  EXPECT_TRUE(FailsWith(Session::Create(Chain(), options), "cannot be pinned to npu: npu: no such operator"));
  options.pins = {{"SIN", "tpu"}};
  EXPECT_TRUE(FailsWith(Session::Create(Chain(), options), "there is no delegate 'tpu'"));
  options.pins = {{"ADD", "npu"}, {"TANH", "npu"}};
  options.max_segments = 1;
  EXPECT_TRUE(FailsWith(Session::Create(Chain(), options), "needs 2 segments on accelerators"));
}

TEST(SavedPlans, BringTheirOptionsAndSurviveRetraining) {
  Options options = OnChip();
  options.pins = {{"ADD", "none"}};
  const Options replay = {.plan = Saved(Chain(), options), .strict = true};
  EXPECT_THAT(Placed(Chain(8, 5), replay), ElementsAre("fallback", "npu"));
  EXPECT_EQ(ValueOf(Explain(Chain(), replay)).policy, "saved");
}

TEST(SavedPlans, TakeAliasesAndLeaveOtherGraphsToThePolicy) {
  Options replay = {.plan = SavedPlan{.delegates = {"CPU"}, .assignments = {{0, "none", {0, 1, 2}}}}, .tuning = "none"};
  EXPECT_THAT(Placed(Chain(1 << 16), replay), ElementsAre("fallback"));
  replay.plan->assignments.clear();
  EXPECT_EQ(ValueOf(Explain(Chain(), replay)).policy, "cost");
}

TEST(SavedPlans, AreRefusedForAnotherModel) {
  const Options replay = {.plan = Saved(Chain(), On({"cpu"}))};
  EXPECT_TRUE(FailsWith(Session::Create(Chain(9), replay), "the plan is for another model"));
  EXPECT_TRUE(FailsWith(Session::Create(Chain(8, 2, "COS"), replay), "the plan is for another model"));
}

TEST(SavedPlans, ArePlacedAgainWithoutAnAbsentDelegate) {
  LogRecorder log;
  Options replay = {.plan = Saved(Chain(), On({"cpu"})), .tuning = "none", .log = log.At(LogLevel::kWarning)};
  replay.plan->delegates.emplace_back("quantum");
  replay.plan->assignments[0].delegate = "quantum";
  EXPECT_EQ(ValueOf(Session::Create(Chain(), replay)).plan().policy, "cost");
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("W The saved plan needs quantum")));
  replay.strict = true;
  EXPECT_TRUE(FailsWith(Session::Create(Chain(), replay), "--strict forbids placing the model again"));
}

TEST(SavedPlans, WarnOfAnOperatorThatCannotFollow) {
  LogRecorder log;
  Options replay = {.plan = SavedPlan{.delegates = {"xnnpack"}, .assignments = {{0, "xnnpack", {0, 1, 2}}}},
                    .log = log.At(LogLevel::kWarning)};
  EXPECT_THAT(Placed(Chain(), replay), ElementsAre("xnnpack", "fallback", "xnnpack"));
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("SIN")));
  replay.strict = true;
  EXPECT_TRUE(FailsWith(Session::Create(Chain(), replay), "leaves xnnpack"));
  replay.plan->assignments[0].operators = {3};
  EXPECT_TRUE(FailsWith(Session::Create(Chain(), replay), "names operator 3, but graph 0 has 3 operators"));
  replay.plan->assignments[0].operators = {1, 1};
  EXPECT_TRUE(FailsWith(Session::Create(Chain(), replay), "lists operator 1 of graph 0 twice"));
}

// A file as format 1 was first written. It must load in every release.
constexpr std::string_view kStoredPlan = R"({
  "kind": "allot-plan", "format": 1, "structure": "426e6f572bfdd434", "delegates": ["xnnpack", "fallback"],
  "npu": "", "npu_cores": 1, "allow_fp16": false,
  "segments": [{"graph": 0, "delegate": "fallback", "operators": [0, 1]}, {"graph": 0, "delegate": "xnnpack", "operators": [2]}]
})";

TEST(SavedPlans, OfFormatOneStillLoad) {
  EXPECT_THAT(Placed(Chain(), {.plan = ValueOf(SavedPlan::FromJson(kStoredPlan))}), ElementsAre("fallback", "xnnpack"));
}

TEST(SavedPlans, ThatAreDamagedAreRefusedWithTheCause) {
  const auto edited = [](std::string_view from, std::string_view to) {
    std::string text(kStoredPlan);
    return SavedPlan::FromJson(text.replace(text.find(from), from.size(), to));
  };
  EXPECT_TRUE(FailsWith(edited("\"format\": 1", "\"format\": 2"), "its format is 2"));
  EXPECT_TRUE(FailsWith(edited("allot-plan", "allot-tuning"), "\"kind\" is not"));
  EXPECT_TRUE(FailsWith(edited("allow_fp16", "alow_fp16"), "did you mean 'allow_fp16'"));
  EXPECT_TRUE(FailsWith(edited("[2]", "[-2]"), "'operators' must be a list of whole numbers"));
  for (size_t size = 0; size < kStoredPlan.size(); ++size)
    EXPECT_TRUE(FailsWith(SavedPlan::FromJson(kStoredPlan.substr(0, size)), "it is not JSON")) << size;
}

TEST(SeparateNodes, GiveEachNodeATimeAndTheSameResults) {
  GraphBuilder b;
  const int x = b.Input({}, {4});
  b.Op("TANH", {b.Op("MUL", {x, x})});
  Options options = On({"xnnpack"});
  const std::vector<Values> together = RunRandomly(b.Build(), options);
  options.separate_nodes = true;
  EXPECT_EQ(RunRandomly(b.Build(), options)[0].numbers, together[0].numbers);
  Profile profile;
  ASSERT_TRUE(Succeeds(ValueOf(Session::Create(b.Build(), options)).Run(&profile)));
  ASSERT_EQ(profile.node_us.size(), 2U);
  EXPECT_DOUBLE_EQ(profile.node_us[0] + profile.node_us[1], profile.total_us());
}

}  // namespace
}  // namespace allot::test
