// Random graphs under random placements.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>
#include <set>

#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/joining.h"
#include "core/ops/pooling.h"
#include "core/ops/reduction.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/passes/simplify.h"
#include "engine/session_with_lineup.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

constexpr int kTrials = 60;

// Every tensor is NHWC. Each operator reads a recent tensor, so there are both chains and branches.
class RandomGraph {
 public:
  RandomGraph(DataType type, std::mt19937& random) : random_(random), b_(static_cast<uint32_t>(random())) {
    tensors_ = {b_.Input(Spanning(type, 2), {1, 2 + Below(5), 2 + Below(5), 1 + Below(9)})};
    for (int64_t count = 4 + Below(10); count > 0; --count) {
      const int x =
          tensors_[tensors_.size() - 1 - Below(std::min<int64_t>(std::ssize(tensors_), Below(3) == 0 ? 4 : 1))];
      tensors_.push_back(AddOperator(x, Shape(b_.graph().tensors[x].shape)));
      const Module module = ValueOf(b_.BuildModule());
      const Graph inferred = ValueOf(Simplify(module, module.graphs[0], {}, {}));
      for (size_t i = 0; i < b_.graph().tensors.size(); ++i) b_.graph().tensors[i].shape = inferred.tensors[i].shape;
    }
  }

  // Its outputs are the last tensor, and `share` of the others.
  Model Build(double share) {
    std::vector<int> outputs;
    for (const Node& node : b_.graph().nodes) {
      if (&node == &b_.graph().nodes.back() || static_cast<double>(Below(100)) < 100 * share)
        outputs.push_back(node.outputs[0]);
    }
    return b_.Build(outputs);
  }

 private:
  int64_t Below(int64_t bound) { return static_cast<int64_t>(random_() % bound); }

  int AddOperator(int x, const Shape& shape) {
    const int64_t channels = shape[3];
    const auto real = [](int64_t value) { return static_cast<double>(value); };
    const ops::ConvAttrs valid = {ops::Padding::kValid};
    switch (Below(12)) {
      case 0:
        return b_.Layer("CONV_2D", x, {1 + Below(9), 1 + Below(3), 1 + Below(3), channels},
                        ops::ConvAttrs{.stride = {1 + Below(2), 1}});
      case 1:
        return b_.Layer("DEPTHWISE_CONV_2D", b_.Op("PAD", {x, b_.Ints({0, 0, 1, 1, 2, 0, 0, 0})}), {1, 3, 3, channels},
                        valid);
      case 2:
        return b_.Op(Below(2) == 0 ? "ADD" : "MUL", {x, b_.RandomConstant(b_.KindOf(x), {channels})},
                     ops::ArithmeticAttrs{});
      case 3: {
        const auto same_shape = [&](int other) { return b_.graph().tensors[other].shape == shape; };
        return b_.Op("SUB", {x, *std::ranges::find_if(tensors_, same_shape)}, ops::ArithmeticAttrs{});
      }
      case 4:
        return b_.Op(Below(2) == 0 ? "RELU" : "RELU6", {x});
      case 5:
        return b_.Op(Below(2) == 0 ? "TANH" : "SIN", {x}, Spanning(b_.KindOf(x).type, 1));
      case 6:
        return b_.Op(Below(2) == 0 ? "MAX_POOL_2D" : "AVERAGE_POOL_2D", {x}, ops::PoolAttrs{.filter = {2, 3}});
      case 7:
        return b_.Op("TRANSPOSE", {b_.Op("TRANSPOSE", {x, b_.Ints({0, 2, 1, 3})}),
                                   Below(2) == 0 ? b_.Ints({0, 2, 1, 3}) : b_.Ints({0, 3, 2, 1})});
      case 8: {
        const int flat = b_.Op("RESHAPE", {x, b_.Ints({-1})}, ops::ReshapeAttrs{});
        return b_.Op("RESHAPE", {flat, b_.Op("SHAPE", {x}, Kind{DataType::kInt32})}, ops::ReshapeAttrs{});
      }
      case 9:
        return b_.Op("CONCATENATION", {x, x}, ops::AxisAttrs{3});
      case 10:
        return b_.Op("RESIZE_BILINEAR", {x, b_.Ints({real(1 + Below(8)), real(1 + Below(8))})},
                     ops::ResizeAttrs{.half_pixel_centers = true});
      default:
        return b_.Op("MEAN", {x, b_.Ints({real(1 + Below(2))})}, ops::ReduceAttrs{true});
    }
  }

  std::mt19937& random_;
  GraphBuilder b_;
  std::vector<int> tensors_;
};

// The delegates in a random order, each of which refuses a random third of the nodes.
Session PlaceRandomly(const Model& model, std::vector<std::string> names, bool optimize, std::mt19937& random) {
  std::shuffle(names.begin(), names.end(), random);
  const Options options = {.delegates = names, .threads = 1, .optimize = optimize};
  Lineup lineup = ValueOf(ChooseLineup(options, *AllOperators()));
  for (Candidate& candidate : std::span(lineup.candidates).first(names.size())) {
    for (int node = 0; node < std::ssize(model.module().graphs[0].nodes); ++node) {
      if (random() % 3 == 0) candidate.failures[node] = {candidate.support->delegate, "test"};
    }
  }
  Session session = ValueOf(CreateWithLineup(model, options, std::move(lineup)));
  SetRandomInputs(session);
  return session;
}

double Tolerance(const Values& expected, double codes, double share_of_peak) {
  if (expected.info.type != DataType::kFloat32) return expected.info.quantization.empty() ? 0 : codes;
  double peak = 1;
  for (const double number : expected.numbers) peak = std::max(peak, std::fabs(number));
  return share_of_peak * peak;
}

DataType TypeFor(int trial) { return std::array{DataType::kFloat32, DataType::kInt8, DataType::kUInt8}[trial % 3]; }

TEST(RandomGraphs, EachOperatorMatchesThePortableKernelOnTheSameInputs) {
  std::mt19937 random(1);
  for (int trial = 0; trial < kTrials; ++trial) {
    const Model model = RandomGraph(TypeFor(trial), random).Build(1);
    const Graph& graph = model.module().graphs[0];
    // OpenCL builds its programs anew for each session, which is slow.
    Session session = PlaceRandomly(
        model, trial % 5 == 0 ? std::vector<std::string>{"npu", "gpu", "cpu"} : std::vector<std::string>{"npu", "cpu"},
        trial % 2 == 0, random);
    std::map<int, std::vector<double>> seen = {{graph.inputs[0], Numbers(session.input(0))}};
    const std::vector<Values> outputs = RunAndRead(session);

    for (int index = 0; index < std::ssize(graph.nodes); ++index) {
      const Node& node = graph.nodes[index];
      std::vector<int> variables;
      std::vector<std::vector<double>> inputs;
      for (const int input : std::set(node.inputs.begin(), node.inputs.end())) {
        if (graph.tensors[input].constant) continue;
        variables.push_back(input);
        inputs.push_back(seen.at(input));
      }
      Module alone = {AllOperators(), {ExtractGraph(graph, {&index, 1}, variables, node.outputs)}};
      alone.graphs[0].nodes[0].sources.clear();
      const Values expected = RunWith(Model(std::move(alone)), inputs)[0];
      ASSERT_LE(LargestDifference(outputs[index], expected), Tolerance(expected, 1, 1e-5))
          << "trial " << trial << ", " << NodeView(graph, node).label();
      seen[node.outputs[0]] = outputs[index].numbers;
    }
  }
}

// The NPU's integer layers are exact, and float32 stays close wherever it runs, so whole graphs can be compared. With
// few outputs there is room for passes and fusions.
TEST(RandomGraphs, PassesFusionsAndPlacementDoNotChangeTheResult) {
  std::mt19937 random(2);
  size_t fused = 0;
  size_t removed = 0;
  for (int trial = 0; trial < 4 * kTrials; ++trial) {
    const Model model = RandomGraph(TypeFor(trial), random).Build(0.15);
    Session session = PlaceRandomly(model, {TypeFor(trial) == DataType::kFloat32 ? "cpu" : "npu"}, true, random);
    const std::vector<Values> outputs = RunAndRead(session);
    const std::vector<Values> expected = RunRandomly(model, {.delegates = {"none"}, .threads = 1, .optimize = false});
    for (size_t i = 0; i < outputs.size(); ++i)
      ASSERT_LE(LargestDifference(outputs[i], expected[i]), Tolerance(expected[i], 0, 1e-4)) << "trial " << trial;
    fused += std::ranges::count_if(session.plan().nodes,
                                   [](const PlannedNode& node) { return node.fused_into.has_value(); });
    removed += session.plan().operators.size() - session.plan().nodes.size();
  }
  EXPECT_GT(fused, 20);
  EXPECT_GT(removed, 100);
}

}  // namespace
}  // namespace allot::test
