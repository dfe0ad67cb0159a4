#include "core/ops/opaque.h"
#include "core/ops/resize.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::StartsWith;

std::vector<std::string> Logged(const Model& model, std::vector<std::string> delegates,
                                LogLevel level = LogLevel::kWarning) {
  LogRecorder recorder;
  ValueOf(Explain(model, {.delegates = std::move(delegates), .log = recorder.At(level)}));
  return recorder.lines();
}

Model Chain(const char* op, const Kind& kind, int length, const Shape& shape = {4}) {
  GraphBuilder b;
  int x = b.Input(kind, shape);
  for (int i = 0; i < length; ++i) x = b.Op(op, {x});
  return b.Build();
}

TEST(PlanLog, EveryOperatorIsMappedAndEachThatLeavesTheNpuSaysWhy) {
  GraphBuilder b;
  const int x = b.Op("RELU", {b.Input(Spanning(kInt8, 1), {1, 4, 4, 1})});
  b.Op("ERF", {b.Op("RESIZE_BILINEAR", {x, b.Op("ABS", {b.Ints({-6, 6})})}, ops::ResizeAttrs{})});
  b.graph().nodes[2].name = b.graph().source_operators[2].name = "neck/up;neck/size";
  EXPECT_THAT(Logged(b.Build(), {"npu", "gpu", "cpu"}, LogLevel::kInfo),
              IsSupersetOf({
                  "I Mapping op: RELU(n0) -> npu int8",
                  "I Mapping op: ABS(n1) -> folded",
                  "I Mapping op: RESIZE_BILINEAR(neck/up) -> opencl int8",
                  ("W Op: RESIZE_BILINEAR(neck/up) will run on GPU: npu: factor must be a whole number, is "
                   "1.5 [resize.factor]"),
                  "I Mapping op: ERF(n3) -> fallback float32",
              }));
}

TEST(PlanLog, AQuantizedOperatorInFloatIsAWarningOnAnyMachine) {
  EXPECT_THAT(Logged(Chain("EXP", Spanning(kInt8, 1), 1), {"none"}),
              ElementsAre("W Op: EXP(n0) will run on CPU in float32: fallback: no int8 kernel, so it converts to "
                          "float32 and back [precision.float]"));
}

TEST(PlanLog, TheCpuAloneWarnsOfNothingElse) { EXPECT_THAT(Logged(Chain("SIGN", {}, 3), {}), IsEmpty()); }

TEST(PlanLog, LongRunsOfOneWarningAreSummedUpUnlessVerbose) {
  const auto count = [](int length, LogLevel level) {
    return std::ranges::count_if(Logged(Chain("SIN", {}, length), {"npu"}, level),
                                 [](const std::string& line) { return line.starts_with("W Op:"); });
  };
  EXPECT_EQ(count(10, LogLevel::kWarning), 10);
  EXPECT_EQ(count(11, LogLevel::kWarning), 3);
  EXPECT_EQ(count(11, LogLevel::kInfo), 11);
  EXPECT_THAT(Logged(Chain("SIN", {}, 11), {"npu"}), Contains(StartsWith("W 8 more operators")));
}

TEST(PlanLog, Hints) {
  EXPECT_THAT(Logged(Chain("RELU", {}, 1), {"npu", "cpu"}),
              Contains(HasSubstr("for lack of --allow-fp16; the simulated estimate is")));
  const Model heavy = Chain("ABS", {}, 40, {1 << 20});
  EXPECT_THAT(Logged(heavy, {"none"}), ElementsAre(HasSubstr("add cpu to --delegates")));
  EXPECT_THAT(Logged(heavy, {"cpu"}), IsEmpty());
}

TEST(PlanErrors, EveryUnsupportedOperatorIsReportedInOneGo) {
  GraphBuilder b;
  const int x = b.Op("ABS", {b.Input({}, {1, 64})});
  b.Op("ABS", {b.Op("NEG", {b.Op("ADD", {x, b.Ints({1})}, Kind{kInt64})})});
  for (const int index : {1, 3}) {
    Node& node = b.graph().nodes[index];
    node.op = &OpaqueOperator();
    node.attributes = OpaqueAttrs{"Odd\n" + std::to_string(index), "it is odd", "do without"};
    b.graph().tensors[node.outputs[0]].shape = {1, 1};
  }
  LogRecorder recorder;
  recorder.At(LogLevel::kError).Write(Session::Create(b.Build(), On({"cpu"})).error());
  EXPECT_THAT(recorder.lines(),
              ElementsAre("E Unsupported op: Odd\\n1", "E node: n1 (#1), after ABS(n0), before NEG(n2)",
                          "E input: [1, 64] float32, [1] int32", "E output: [1, 1] int64",
                          "E Odd\\n1: it is odd. To run it, do without.", "E Unsupported op: Odd\\n3",
                          "E node: n3 (#3), after NEG(n2), before no other operator", "E input: [1, 1] int64",
                          "E output: [1, 1] int64", HasSubstr("it is odd")));
}

}  // namespace
}  // namespace allot::test
