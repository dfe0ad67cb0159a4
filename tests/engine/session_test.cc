#include <filesystem>

#include "core/ops/convolution.h"
#include "core/ops/gather.h"
#include "core/ops/joining.h"
#include "core/ops/matrix.h"
#include "core/ops/reshape.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::ElementsAre;

Model RowSums() {
  GraphBuilder b;
  b.Op("FULLY_CONNECTED", {b.Input({}, {1, 2}), b.Constant({}, {1, 2}, {1, 1})}, ops::FullyConnectedAttrs{});
  return b.Build();
}

Model HeavyConvolution() {
  GraphBuilder b;
  b.Layer("CONV_2D", b.Input(Spanning(kInt8, 1), {1, 48, 48, 32}), {32, 3, 3, 32}, ops::ConvAttrs{});
  return b.Build();
}

int64_t ThreadCount() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

TEST(Session, ResizePlansAgainAndAFailedOneChangesNothing) {
  Session session = ValueOf(Session::Create(RowSums(), On({"xnnpack"})));
  ASSERT_TRUE(Succeeds(session.Resize(std::vector<Shape>{{3, 2}})));
  SetInputs(session, {{1, 2, 3, 4, 5, 6}});
  EXPECT_TRUE(FailsWith(session.Resize(std::vector<Shape>{{3, 3}}), "rows of 2 values"));
  EXPECT_TRUE(FailsWith(session.Resize(std::vector<Shape>{{-1, 2}}), "negative"));
  EXPECT_TRUE(FailsWith(session.Resize(std::vector<Shape>{{1, 2}, {1, 2}}), "2 input shapes given"));
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(3, 7, 11));
  EXPECT_THAT(SegmentDelegates(session.plan()), ElementsAre("xnnpack"));
}

TEST(Session, RecentShapesAreNotPlannedAgain) {
  LogRecorder log;
  Session session = ValueOf(Session::Create(RowSums(), {.delegates = {"cpu"}, .log = log.At(LogLevel::kInfo)}));
  SetInputs(session, {{1, 2}});
  for (const int64_t rows : {2, 1, 2, 3, 1}) ASSERT_TRUE(Succeeds(session.Resize(std::vector<Shape>{{rows, 2}})));
  EXPECT_EQ(std::ranges::count(log.lines(), "I Optimizing the graph"), 3);
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(0)) << "a resize clears the inputs";
}

TEST(Session, AShapeThatDependsOnDataKeepsOnlyItsNodesOffADelegate) {
  GraphBuilder b;
  b.Op("NEG", {b.Op("RESHAPE", {b.Op("ABS", {b.Input({}, {4})}), b.Input({kInt32}, {2})}, ops::ReshapeAttrs{})});
  Session session = ValueOf(Session::Create(b.Build(), On({"xnnpack"})));
  EXPECT_THAT(SegmentDelegates(session.plan()), ElementsAre("xnnpack", "fallback"));
  SetInputs(session, {{1, -2, 3, -4}, {2, 2}});
  EXPECT_THAT(RunAndRead(session)[0].info.shape, ElementsAre(2, 2));

  SetInputs(session, {{1, -2, 3, -4}, {3, 1}});
  const Status misfit = session.Run();
  ASSERT_TRUE(FailsWith(misfit, "do not fit the shape [3, 1]"));
  EXPECT_EQ(misfit.error().code, ErrorCode::kInvalidInput);

  SetInputs(session, {{1, -2, 3, -4}, {4, 1}});
  EXPECT_THAT(RunAndRead(session)[0].info.shape, ElementsAre(4, 1));
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(-1, -2, -3, -4));
}

TEST(Session, StaysUsableAfterABadIndex) {
  GraphBuilder b;
  b.Op("GATHER", {b.Constant({}, {2}, {5, 6}), b.Input({kInt32}, {1})}, ops::GatherAttrs{});
  Session session = ValueOf(Session::Create(b.Build(), On({"npu", "cpu"})));
  SetInputs(session, {{2}});
  EXPECT_TRUE(FailsWith(session.Run(), "out of range"));
  SetInputs(session, {{1}});
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(6));
}

TEST(Session, OutputsMayBeInputsConstantsAndRepeats) {
  GraphBuilder b;
  const int x = b.Input({}, {1});
  const int y = b.Op("NEG", {x});
  const auto outputs = RunWith(b.Build({y, x, b.Constant({}, {1}, {7}), y}), {{3}}, On({"cpu"}));
  std::vector<double> firsts;
  firsts.reserve(outputs.size());
  for (const Values& output : outputs) firsts.push_back(output.numbers.at(0));
  EXPECT_THAT(firsts, ElementsAre(-3, 3, 7, -3));
}

TEST(Session, SplitsAndJoinsInPlace) {
  constexpr size_t kBytes = 2 * 64 * sizeof(float);
  GraphBuilder b;
  const int squares = b.Op("SQUARE", {b.Input({}, {2, 64})});
  const std::vector<int> halves = b.MultiOp("SPLIT", {b.Constant({kInt32}, {}, {0}), squares}, {{}, {}});
  const int negated = b.Op("NEG", {halves[1]});
  const int joined = b.Op("CONCATENATION", {negated, b.Op("SQRT", {halves[0]})}, ops::AxisAttrs{});
  const int in_place = b.Op("FLOOR", {joined});
  EXPECT_EQ(ValueOf(Session::Create(b.Build(), On({"none"}))).plan().memory.unshared_bytes, 4 * kBytes);

  // A tensor has one place, so these must copy.
  const int again = b.Op("FLOOR", {b.Op("CONCATENATION", {negated, halves[0]}, ops::AxisAttrs{})});
  std::vector<double> input(64, 2);
  input.resize(128, 3);
  const std::vector<Values> outputs = RunWith(b.Build({in_place, again}), {input});
  for (size_t i = 0; i < input.size(); ++i) {
    EXPECT_EQ(outputs[0].numbers[i], i < 64 ? -9 : 2);
    EXPECT_EQ(outputs[1].numbers[i], i < 64 ? -9 : 4);
  }
}

TEST(Session, ViewsRefuseTheWrongType) {
  Session session = ValueOf(Session::Create(RowSums(), On({"none"})));
  EXPECT_EQ(session.input(0).values<float>().size(), 2);
  EXPECT_TRUE(session.input(0).values<int32_t>().empty());
}

TEST(Session, OneThreadStartsNoneAndMoreGiveTheSameBits) {
  const Model model = HeavyConvolution();
  const int64_t before = ThreadCount();
  Session alone = ValueOf(Session::Create(model, On({"none"})));
  SetRandomInputs(alone);
  const Values expected = RunAndRead(alone)[0];
  EXPECT_EQ(ThreadCount(), before);

  Session shared = ValueOf(Session::Create(model, {.delegates = {"none"}, .threads = 3}));
  SetRandomInputs(shared);
  EXPECT_EQ(RunAndRead(shared)[0].numbers, expected.numbers);
  EXPECT_EQ(ThreadCount(), before + 2);
}

TEST(Session, ASmallModelGetsOneThread) {
  EXPECT_EQ(ValueOf(Session::Create(RowSums(), {.delegates = {"cpu"}})).threads(), 1);
}

TEST(Session, RefusesOptionsThatMakeNoSense) {
  EXPECT_TRUE(FailsWith(Session::Create(RowSums(), On({"xnpack"})), "did you mean 'xnnpack'?"));
  EXPECT_TRUE(FailsWith(Session::Create(RowSums(), {.threads = -1}), "number of threads"));
}

TEST(Session, TheDefaultDelegatesFollowTheChip) {
  const auto names = [](const Options& options) {
    std::vector<std::string> listed;
    const Plan plan = ValueOf(Explain(RowSums(), options));
    listed.reserve(plan.delegates.size());
    for (const PlannedDelegate& delegate : plan.delegates) listed.push_back(delegate.name);
    return listed;
  };
  EXPECT_THAT(names({}), ElementsAre("opencl", "xnnpack", "simd", "fallback"));
  EXPECT_THAT(names({.npu = "rk3588"}), ElementsAre("npu", "xnnpack", "fallback"));
  EXPECT_THAT(names(On({"CPU", "xnnpack", "npu"})), ElementsAre("xnnpack", "npu", "fallback"));
}

TEST(Session, AThrowingLogSinkIsAnError) {
  Options options = On({"none"});
  options.log = {LogLevel::kInfo, [](LogLevel, std::string_view) { throw std::runtime_error("from the sink"); }};
  EXPECT_TRUE(FailsWith(Session::Create(RowSums(), options), "from the sink"));
}

}  // namespace
}  // namespace allot::test
