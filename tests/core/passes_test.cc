#include "core/ops/reshape.h"
#include "core/passes/simplify.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::ElementsAre;

Graph Simplified(const Model& model, const std::vector<Shape>& shapes = {}) {
  return ValueOf(Simplify(model.module(), model.module().graphs[0], shapes, {}));
}

TEST(ConstantFolding, ShapeArithmeticFollowsTheInputShape) {
  GraphBuilder b;
  const int x = b.Input({}, {2, 3});
  const int flipped = b.Op("REVERSE_V2", {b.Op("SHAPE", {x}, Kind{kInt32}), b.Ints({0})});
  const int y = b.Op("RESHAPE", {x, flipped}, ops::ReshapeAttrs{});
  const Model model = b.Build();
  EXPECT_EQ(Simplified(model).nodes.size(), 1);
  EXPECT_THAT(Simplified(model).tensors[y].shape, ElementsAre(3, 2));
  EXPECT_THAT(Simplified(model, {{5, 7}}).tensors[y].shape, ElementsAre(7, 5));
  EXPECT_EQ(model.module().graphs[0].nodes.size(), 3) << "the model keeps the graph as loaded";
}

TEST(ConstantFolding, HalvesStayAsTheyAreStored) {
  GraphBuilder b;
  const int weights = b.Op("DEQUANTIZE", {b.Constant({kFloat16}, {2}, {0.5, -2})}, Kind{});
  const Graph graph = Simplified(b.Build());
  EXPECT_EQ(graph.tensors[weights].constant->stored.size(), 4);
  EXPECT_THAT(RunWith(b.Build(), {})[0].numbers, ElementsAre(0.5, -2));
}

TEST(ConstantFolding, DoesNotBlowUpASmallConstant) {
  const auto nodes_left = [](double size) {
    GraphBuilder b;
    b.Op("BROADCAST_TO", {b.Constant({}, {}, {1}), b.Ints({size})});
    return Simplified(b.Build()).nodes.size();
  };
  EXPECT_EQ(nodes_left(1000), 0);
  EXPECT_EQ(nodes_left(1e6), 1);
}

TEST(Rearrangements, ThatUndoEachOtherVanish) {
  GraphBuilder b;
  const int x = b.Input({}, {2, 3, 4});
  const int there = b.Op("TRANSPOSE", {x, b.Ints({1, 2, 0})});
  const int back = b.Op("TRANSPOSE", {there, b.Ints({2, 0, 1})});
  const int flat = b.Op("RESHAPE", {back, b.Ints({1, -1})}, ops::ReshapeAttrs{});
  const int whole =
      b.Op("RESHAPE", {b.Op("SQUEEZE", {flat}, ops::SqueezeAttrs{}), b.Ints({2, 3, 4})}, ops::ReshapeAttrs{});
  b.Op("ABS", {b.Op("CAST", {b.Op("PAD", {whole, b.Ints({0, 0, 0, 0, 0, 0})})})});
  const Graph graph = Simplified(b.Build());
  ASSERT_EQ(graph.nodes.size(), 1);
  EXPECT_THAT(graph.nodes[0].inputs, ElementsAre(x));
}

TEST(Identities, StayWhenTheyMoveValuesOrNameAnOutput) {
  GraphBuilder b;
  const int swapped = b.Op("TRANSPOSE", {b.Input({}, {3, 3}), b.Ints({1, 0})});
  b.Op("CAST", {b.Op("REVERSE_V2", {swapped, b.Ints({0, 1})})});
  EXPECT_EQ(Simplified(b.Build()).nodes.size(), 3);
}

TEST(DeadNodes, GoUnlessTheyTouchState) {
  GraphBuilder b;
  const int x = b.Input({}, {2});
  b.Op("EXP", {b.Op("NEG", {x})});
  b.Op("ADD", {x, b.State({}, {2})});
  b.Op("ABS", {x});
  const Plan plan = ValueOf(Explain(b.Build(), On({"none"})));
  std::vector<std::string> kept;
  for (const PlannedOperator& op : plan.operators) {
    if (op.node) kept.push_back(op.type);
  }
  EXPECT_THAT(kept, ElementsAre("ADD", "ABS"));
}

TEST(ShapeInference, OnlyWhatFollowsAComputedShapeIsDynamic) {
  GraphBuilder b;
  const int x = b.Op("ABS", {b.Input({}, {6})});
  const int y = b.Op("NEG", {b.Op("RESHAPE", {x, b.Input({kInt32}, {2})}, ops::ReshapeAttrs{})});
  const Graph graph = Simplified(b.Build({y, b.Op("EXP", {x})}));
  std::vector<bool> dynamic;
  dynamic.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) dynamic.push_back(node.dynamic);
  EXPECT_THAT(dynamic, ElementsAre(false, true, true, false));
}

}  // namespace
}  // namespace allot::test
