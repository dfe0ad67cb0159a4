#include "allot/tools/edit.h"
#include "core/ops/elementwise.h"
#include "core/ops/resources.h"
#include "tests/support/arrays.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using Names = std::vector<std::string>;
using testing::ElementsAre;

Names NamesOf(std::span<const TensorInfo> tensors) {
  Names names;
  for (const TensorInfo& tensor : tensors) names.push_back(tensor.name);
  return names;
}

Model Unary(const std::string& type, const std::string& input, const std::string& output, const Kind& kind = {},
            const Shape& shape = {2}) {
  GraphBuilder graph;
  graph.Op(type, {graph.Input(kind, shape)});
  graph.graph().tensors[0].name = input;
  graph.graph().tensors[1].name = output;
  return graph.Build();
}

// t3 = |-t0| + t0
Model Residual() {
  GraphBuilder graph;
  const int x = graph.Input({}, {2});
  graph.Op("ADD", {graph.Op("ABS", {graph.Op("NEG", {x})}), x}, ops::ArithmeticAttrs());
  return graph.Build();
}

TEST(Cut, KeepsThePartBetween) {
  const Model part = ValueOf(CutModel(Residual(), Names{"t1"}, Names{"#2"}));
  EXPECT_EQ(part.module().graphs[0].nodes.size(), 1);
  EXPECT_EQ(part.inputs()[0].shape, Shape{2});
  EXPECT_THAT(RunWith(part, {{-3, 4}})[0].numbers, ElementsAre(3, 4));
}

TEST(Cut, SaysWhatIsWrong) {
  EXPECT_TRUE(FailsWith(CutModel(Residual(), Names{"t1"}, {}), "also depend on 't0'"));
  EXPECT_TRUE(FailsWith(CutModel(Residual(), Names{"t0", "t2"}, Names{"t1"}), "no output depends on the input 't2'"));
  EXPECT_TRUE(FailsWith(CutModel(Unary("NEG", "image", "logits"), {}, Names{"logist"}), "did you mean 'logits'"));
  EXPECT_TRUE(FailsWith(CutModel(Unary("NEG", "a", "a"), {}, Names{"a"}), "give #0 or #1"));
  EXPECT_TRUE(FailsWith(SplitModel(Residual(), Names{"t3"}), "nothing of the model comes after 't3'"));
  EXPECT_TRUE(FailsWith(ReadConstant(Residual(), "t1"), "no constant"));
}

TEST(Cut, AQuantizedConstantIsSavedAsItsValues) {
  GraphBuilder graph;
  graph.Op("RELU", {graph.Constant(Quantized(DataType::kInt8, 0.5F, 1), {2}, {3, -1})});
  EXPECT_THAT(ValuesOf<float>(ValueOf(ReadConstant(graph.Build(), "t0"))), ElementsAre(1, -1));
}

TEST(CutAndJoin, RandomGraphsComeOutTheSameWhereverTheyAreCut) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    GraphBuilder graph(seed);
    std::vector<int> tensors = {graph.Input({}, {3}), graph.Op("NEG", {graph.RandomConstant({}, {3})})};
    for (int i = 0; i < 8; ++i)
      tensors.push_back(graph.Op(i % 2 ? "SUB" : "MUL",
                                 {tensors[i == 0 ? 0 : tensors.size() - 1], tensors[random() % tensors.size()]},
                                 ops::ArithmeticAttrs()));
    const Model model = graph.Build({tensors[4], tensors.back()});
    const std::vector<Values> expected = RunRandomly(model, On({"none"}));
    for (size_t cut = 2; cut + 1 < tensors.size(); ++cut) {
      const ModelHalves halves = ValueOf(SplitModel(model, Names{graph.graph().tensors[tensors[cut]].name}));
      const Model joined = ValueOf(JoinModels(halves.front, halves.back));
      ASSERT_EQ(NamesOf(joined.outputs()), NamesOf(model.outputs()));
      const std::vector<Values> outputs = RunRandomly(joined, On({"none"}));
      for (size_t i = 0; i < expected.size(); ++i)
        ASSERT_EQ(outputs[i].numbers, expected[i].numbers) << seed << " " << cut;
    }
  }
}

// Sums its inputs in a variable that a subgraph sets to 100.
Model Accumulator(const std::string& input, const std::string& output) {
  const auto handle = [](GraphBuilder& g) {
    return g.MultiOp("VAR_HANDLE", {}, {{DataType::kResource}}, ops::VariableAttrs{"", "total"})[0];
  };
  GraphBuilder start;
  start.Effect("ASSIGN_VARIABLE", {handle(start), start.Constant({}, {1}, {100})});
  GraphBuilder graph;
  const int x = graph.Input({}, {1});
  graph.Effect("CALL_ONCE", {});
  graph.Attach(start, {});
  const int variable = handle(graph);
  const int total = graph.Op("READ_VARIABLE", {variable}, Kind());
  const int sum = graph.Op("ADD", {total, x}, ops::ArithmeticAttrs());
  graph.Effect("ASSIGN_VARIABLE", {variable, sum});
  graph.graph().tensors[total].shape = {1};
  graph.graph().tensors[sum].shape = {1};
  graph.graph().tensors[x].name = input;
  graph.graph().tensors[sum].name = output;
  return graph.Build({sum});
}

TEST(Join, EachModelKeepsItsOwnVariablesAndSubgraphs) {
  Session session =
      ValueOf(Session::Create(ValueOf(JoinModels(Accumulator("a", "b"), Accumulator("b", "c"))), On({"none"})));
  SetInputs(session, {{1}});
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(201));
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(303));
}

TEST(Join, AppendDequantizesAndChecksNamesAndShapes) {
  const Model codes = Unary("RELU", "x", "head", Quantized(DataType::kInt8, 0.5F));
  const Model joined = ValueOf(JoinModels(codes, Unary("NEG", "head", "x")));
  EXPECT_THAT(RunWith(joined, {{4, -4}})[0].numbers, ElementsAre(-2, 0));
  EXPECT_THAT(NamesOf(joined.outputs()), ElementsAre("x_1"));
  EXPECT_TRUE(FailsWith(JoinModels(codes, Unary("NEG", "other", "y")),
                        "reads 'other', but the first model's outputs are 'head'"));
  EXPECT_TRUE(
      FailsWith(JoinModels(codes, Unary("NEG", "head", "y", {}, {3})), "[2] int8 in the first model, but [3] float32"));
}

TEST(Join, AnInputThatNothingReadsTakesItsOutputAway) {
  GraphBuilder backbone;
  const int x = backbone.Input({}, {2});
  const Model first = backbone.Build({backbone.Op("NEG", {x}), backbone.Op("ABS", {x}), backbone.Op("EXP", {x})});
  GraphBuilder tail;
  tail.Input({}, {2});
  const int read = tail.Input({}, {2});
  tail.Input({}, {9, 4});
  tail.graph().tensors[tail.Op("RELU", {read})].name = "result";
  const Model joined = ValueOf(JoinModels(first, tail.Build()));
  EXPECT_THAT(NamesOf(joined.outputs()), ElementsAre("result", "t3"));
  EXPECT_EQ(joined.module().graphs[0].nodes.size(), 3);
}

TEST(Join, ConcatSharesInputsOfOneName) {
  const Model negative = Unary("NEG", "x", "a");
  const Model both = ValueOf(JoinModels(negative, Unary("ABS", "x", "b"), JoinMode::kConcat, Names{"b", "a"}));
  const std::vector<Values> outputs = RunWith(both, {{-1, 2}});
  EXPECT_THAT(outputs[0].numbers, ElementsAre(1, 2));
  EXPECT_THAT(outputs[1].numbers, ElementsAre(1, -2));
  EXPECT_EQ(ValueOf(JoinModels(negative, Unary("ABS", "y", "b"), JoinMode::kConcat)).inputs().size(), 2);
  EXPECT_TRUE(FailsWith(JoinModels(negative, negative, JoinMode::kConcat), "both models have an output named 'a'"));
  EXPECT_TRUE(FailsWith(JoinModels(negative, Unary("ABS", "x", "b", {}, {3}), JoinMode::kConcat), "input 'x' is [2]"));
}

}  // namespace
}  // namespace allot::test
