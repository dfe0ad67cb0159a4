// Every basic operator on values that can be worked out on paper.
#include <cmath>

#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/joining.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/padding.h"
#include "core/ops/pooling.h"
#include "core/ops/rearranging.h"
#include "core/ops/reduction.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/slicing.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using ops::Activation;
using ops::Padding;

struct Data {
  Shape shape;
  std::vector<double> numbers;
  DataType type = kFloat32;
};

Data Row(std::vector<double> numbers, DataType type = kFloat32) {
  return {{std::ssize(numbers)}, std::move(numbers), type};
}
Data Ints(std::vector<double> numbers) { return Row(std::move(numbers), kInt32); }
Data Bools(std::vector<double> numbers) { return Row(std::move(numbers), kBool); }

// Every input arrives at run time, so nothing is folded, and those that steer make the node dynamic.
Result<std::vector<Values>> Evaluate(const std::string& op, const std::vector<Data>& inputs,
                                     const std::vector<Data>& outputs, const std::any& attributes) {
  GraphBuilder b;
  std::vector<int> ids;
  std::vector<std::vector<double>> numbers;
  for (const Data& input : inputs) {
    ids.push_back(b.Input({input.type}, input.shape));
    numbers.push_back(input.numbers);
  }
  std::vector<Kind> kinds;
  kinds.reserve(outputs.size());
  for (const Data& output : outputs) kinds.push_back({output.type});
  b.MultiOp(op, ids, kinds, attributes);
  Session session = ValueOf(Session::Create(b.Build(), On({"none"})));
  SetInputs(session, numbers);
  if (const Status status = session.Run(); !status.ok()) return status.error();
  return RunAndRead(session);
}

void ExpectAll(const std::string& op, const std::vector<Data>& inputs, const std::vector<Data>& expected,
               const std::any& attributes = {}) {
  SCOPED_TRACE(op);
  const std::vector<Values> outputs = ValueOf(Evaluate(op, inputs, expected, attributes));
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_EQ(outputs[i].info.shape, expected[i].shape);
    EXPECT_THAT(outputs[i].numbers, testing::Pointwise(testing::DoubleNear(1e-5), expected[i].numbers));
  }
}

void Expect(const std::string& op, const std::vector<Data>& inputs, const Data& expected,
            const std::any& attributes = {}) {
  ExpectAll(op, inputs, {expected}, attributes);
}

Data Grid() { return {{1, 3, 3, 1}, {1, 2, 3, 4, 5, 6, 7, 8, 9}}; }
Data Matrix() { return {{2, 3}, {1, 2, 3, 4, 5, 6}}; }

TEST(KnownValues, Layers) {
  const Data corners = {{1, 2, 2, 1}, {1, 0, 0, 10}};
  Expect("CONV_2D", {Grid(), corners, Row({-60})}, {{1, 2, 2, 1}, {0, 2, 24, 35}},
         ops::ConvAttrs{Padding::kValid, {}, {}, Activation::kRelu});
  Expect("CONV_2D", {Grid(), corners}, {{1, 2, 2, 1}, {51, 3, 7, 9}}, ops::ConvAttrs{Padding::kSame, {2, 2}});
  Expect("CONV_2D", {Grid(), corners}, {{1, 3, 3, 1}, {50, 60, 0, 80, 91, 2, 0, 4, 5}},
         ops::ConvAttrs{Padding::kSame, {}, {2, 2}});
  const Data pixel = {{1, 1, 1, 4}, {1, 2, 3, 4}};
  Expect("CONV_2D", {pixel, {{2, 1, 1, 2}, {1, 10, 100, 1000}}}, {{1, 1, 1, 2}, {21, 4300}}, ops::ConvAttrs{});
  Expect("DEPTHWISE_CONV_2D",
         {{{1, 1, 2, 2}, {1, 2, 3, 4}}, {{1, 1, 2, 4}, {1, 2, 3, 4, 10, 20, 30, 40}}, Row({0, 0, 0, 1})},
         {{1, 1, 1, 4}, {31, 62, 126, 169}}, ops::ConvAttrs{Padding::kValid});
  Expect("FULLY_CONNECTED", {Matrix(), {{2, 3}, {1, 0, 0, 1, 1, 1}}, Row({0.5, 0})}, {{2, 2}, {1.5, 6, 4.5, 15}},
         ops::FullyConnectedAttrs{});
}

TEST(KnownValues, PoolsAndResizes) {
  const ops::PoolAttrs same = {Padding::kSame, {2, 2}, {2, 2}};
  Expect("AVERAGE_POOL_2D", {Grid()}, {{1, 2, 2, 1}, {3, 4.5, 7.5, 9}}, same);
  Expect("MAX_POOL_2D", {Grid()}, {{1, 2, 2, 1}, {5, 6, 8, 9}}, same);
  Expect("L2_POOL_2D", {{{1, 1, 2, 1}, {1, 7}}}, {{1, 1, 1, 1}, {5}}, same);
  const Data pair = {{1, 1, 2, 1}, {0, 12}};
  Expect("RESIZE_BILINEAR", {pair, Ints({1, 4})}, {{1, 1, 4, 1}, {0, 6, 12, 12}}, ops::ResizeAttrs{});
  Expect("RESIZE_BILINEAR", {pair, Ints({1, 4})}, {{1, 1, 4, 1}, {0, 4, 8, 12}},
         ops::ResizeAttrs{.align_corners = true});
  Expect("RESIZE_BILINEAR", {pair, Ints({1, 4})}, {{1, 1, 4, 1}, {0, 3, 9, 12}},
         ops::ResizeAttrs{.half_pixel_centers = true});
  Expect("RESIZE_NEAREST_NEIGHBOR", {pair, Ints({1, 3})}, {{1, 1, 3, 1}, {0, 0, 12}}, ops::ResizeAttrs{});
  Expect("RESIZE_NEAREST_NEIGHBOR", {pair, Ints({1, 3})}, {{1, 1, 3, 1}, {0, 12, 12}},
         ops::ResizeAttrs{.half_pixel_centers = true});
}

TEST(KnownValues, Unary) {
  const Data x = Row({-2.5, 0.5, 7});
  Expect("RELU", {x}, Row({0, 0.5, 7}));
  Expect("RELU6", {x}, Row({0, 0.5, 6}));
  Expect("RELU_N1_TO_1", {x}, Row({-1, 0.5, 1}));
  Expect("RELU_0_TO_1", {x}, Row({0, 0.5, 1}));
  Expect("LEAKY_RELU", {x}, Row({-0.25, 0.5, 7}), ops::LeakyReluAttrs{0.1F});
  Expect("HARD_SWISH", {x}, Row({-1.25 / 6, 1.75 / 6, 7}));
  Expect("ELU", {Row({std::log(0.25), 2})}, Row({-0.75, 2}));
  Expect("GELU", {Row({1, -1})}, Row({0.841345, -0.158655}), ops::GeluAttrs{});
  Expect("GELU", {Row({1})}, Row({0.841192}), ops::GeluAttrs{true});
  Expect("LOGISTIC", {Row({std::log(3), -200, 200})}, Row({0.75, 0, 1}));
  Expect("TANH", {Row({std::log(2)})}, Row({0.6}));
  Expect("ABS", {x}, Row({2.5, 0.5, 7}));
  Expect("NEG", {Ints({3, -2147483648.0})}, Ints({-3, -2147483648.0}));
  Expect("SIGN", {Row({-2, 0, 3})}, Row({-1, 0, 1}));
  Expect("SQUARE", {x}, Row({6.25, 0.25, 49}));
  Expect("CEIL", {x}, Row({-2, 1, 7}));
  Expect("FLOOR", {x}, Row({-3, 0, 7}));
  Expect("ROUND", {Row({-2.5, 0.5, 1.5})}, Row({-2, 0, 2}));
  Expect("EXP", {Row({0, std::log(5)})}, Row({1, 5}));
  Expect("LOG", {Row({1, M_E})}, Row({0, 1}));
  Expect("SQRT", {Row({16})}, Row({4}));
  Expect("RSQRT", {Row({16})}, Row({0.25}));
  Expect("SIN", {Row({M_PI / 6})}, Row({0.5}));
  Expect("COS", {Row({M_PI / 3})}, Row({0.5}));
  Expect("SOFTMAX", {{{2, 2}, {1000, 1000, 0, std::log(3) / 2}}}, {{2, 2}, {0.5, 0.5, 0.25, 0.75}},
         ops::SoftmaxAttrs{2});
  Expect("CAST", {Row({-2.7, 2.7, 1e20, NAN})}, Ints({-2, 2, 2147483647, 0}));
  Expect("CAST", {Ints({0, 256})}, Bools({0, 1}));
}

TEST(KnownValues, Binary) {
  const Data column = {{2, 1}, {10, 20}};
  Expect("ADD", {column, Row({1, 2, 3})}, {{2, 3}, {11, 12, 13, 21, 22, 23}});
  Expect("SUB", {Matrix(), Row({3})}, {{2, 3}, {-1, -1, 0, 1, 1, 1}}, ops::ArithmeticAttrs{Activation::kReluN1To1});
  Expect("MUL", {Matrix(), column}, {{2, 3}, {10, 20, 30, 80, 100, 120}});
  Expect("DIV", {Row({1}), Row({4, -8})}, Row({0.25, -0.125}));
  Expect("DIV", {Ints({-7, -2147483648.0}), Ints({2, -1})}, Ints({-3, -2147483648.0}));
  Expect("FLOOR_DIV", {Ints({-7, 7, 6}), Ints({2, 2, -2})}, Ints({-4, 3, -3}));
  Expect("FLOOR_MOD", {Row({-7, 7}), Row({2, -2})}, Row({1, -1}));
  Expect("POW", {Ints({3, -2}), Ints({4, 3})}, Ints({81, -8}));
  Expect("MAXIMUM", {Row({1, 5}), Row({3})}, Row({3, 5}));
  Expect("MINIMUM", {Row({1, 5}), Row({3})}, Row({1, 3}));
  Expect("SQUARED_DIFFERENCE", {Row({1, 5}), Row({2})}, Row({1, 9}));
  Expect("PRELU", {Row({-4, 4}), Row({0.25, 0.5})}, Row({-1, 4}));
}

TEST(KnownValues, Logic) {
  const std::pair<const char*, std::vector<double>> comparisons[] = {
      {"EQUAL", {0, 1, 0}},      {"NOT_EQUAL", {1, 0, 1}}, {"LESS", {1, 0, 0}},
      {"LESS_EQUAL", {1, 1, 0}}, {"GREATER", {0, 0, 1}},   {"GREATER_EQUAL", {0, 1, 1}}};
  for (const auto& [op, truths] : comparisons) Expect(op, {Row({1, 2, 3}), Row({2})}, Bools(truths));
  Expect("LOGICAL_AND", {Bools({0, 1, 1}), Bools({0, 0, 1})}, Bools({0, 0, 1}));
  Expect("LOGICAL_OR", {Bools({0, 1, 1}), Bools({0, 0, 1})}, Bools({0, 1, 1}));
  Expect("LOGICAL_NOT", {Bools({0, 1})}, Bools({1, 0}));
  const Data ones = {{2, 2}, {1, 1, 1, 1}};
  const Data twos = {{2, 2}, {2, 2, 2, 2}};
  Expect("SELECT", {Bools({1, 0}), ones, twos}, {{2, 2}, {1, 1, 2, 2}});
  Expect("SELECT_V2", {Bools({1, 0}), ones, twos}, {{2, 2}, {1, 2, 1, 2}});
}

TEST(KnownValues, Reductions) {
  Expect("SUM", {Matrix(), Ints({0, -2})}, Row({5, 7, 9}), ops::ReduceAttrs{});
  Expect("MEAN", {Matrix(), Ints({1})}, {{2, 1}, {2, 5}}, ops::ReduceAttrs{true});
  Expect("REDUCE_PROD", {Matrix(), Ints({0, 1})}, {{}, {720}}, ops::ReduceAttrs{});
  Expect("REDUCE_MAX", {Matrix(), Ints({1})}, Row({3, 6}), ops::ReduceAttrs{});
  Expect("REDUCE_MIN", {Matrix(), Ints({0})}, Row({1, 2, 3}), ops::ReduceAttrs{});
  Expect("SUM", {{{0, 2}, {}}, Ints({0})}, Row({0, 0}), ops::ReduceAttrs{});
  const Data truths = {{2, 2}, {1, 0, 1, 1}, kBool};
  Expect("REDUCE_ALL", {truths, Ints({1})}, Bools({0, 1}), ops::ReduceAttrs{});
  Expect("REDUCE_ANY", {truths, Ints({1})}, Bools({1, 1}), ops::ReduceAttrs{});
  const Data ties = {{2, 3}, {7, 9, 9, 7, 1, 1}};
  Expect("ARG_MAX", {ties, Ints({1})}, Row({1, 0}, kInt64));
  Expect("ARG_MIN", {ties, Ints({0})}, Ints({0, 1, 1}));
  ExpectAll("TOPK_V2", {ties, Ints({2})}, {{{2, 2}, {9, 9, 7, 1}}, {{2, 2}, {1, 2, 0, 1}, kInt32}});
}

TEST(KnownValues, Shapes) {
  Expect("RESHAPE", {Matrix(), Ints({-1, 2})}, {{3, 2}, Matrix().numbers}, ops::ReshapeAttrs{{6}});
  Expect("RESHAPE", {Matrix()}, Row(Matrix().numbers), ops::ReshapeAttrs{{6}});
  Expect("SQUEEZE", {Grid()}, {{3, 3}, Grid().numbers}, ops::SqueezeAttrs{});
  Expect("EXPAND_DIMS", {Matrix(), Ints({-1})}, {{2, 3, 1}, Matrix().numbers});
  Expect("SHAPE", {Matrix()}, Ints({2, 3}));
  Expect("RANK", {Matrix()}, {{}, {2}, kInt32});
  Expect("BROADCAST_ARGS", {Ints({5, 1}), Ints({2, 1, 3})}, Ints({2, 5, 3}));
}

TEST(KnownValues, JoiningAndCutting) {
  Expect("CONCATENATION", {Matrix(), {{2, 0}, {}}, {{2, 1}, {7, 8}}}, {{2, 4}, {1, 2, 3, 7, 4, 5, 6, 8}},
         ops::AxisAttrs{-1});
  Expect("PACK", {Row({1, 2}), Row({3, 4})}, {{2, 2}, {1, 3, 2, 4}}, ops::AxisAttrs{1});
  ExpectAll("UNPACK", {Matrix()}, {Row({1, 4}), Row({2, 5}), Row({3, 6})}, ops::AxisAttrs{1});
  ExpectAll("SPLIT", {Ints({0}), Matrix()}, {{{1, 3}, {1, 2, 3}}, {{1, 3}, {4, 5, 6}}});
  ExpectAll("SPLIT_V", {Matrix(), Ints({-1, 1}), Ints({1})}, {{{2, 2}, {1, 2, 4, 5}}, {{2, 1}, {3, 6}}});
  Expect("SLICE", {Matrix(), Ints({1, 1}), Ints({1, -1})}, {{1, 2}, {5, 6}});
  Expect("STRIDED_SLICE", {Matrix(), Ints({-1, 9}), Ints({0, 0}), Ints({1, -2})}, Row({6, 4}),
         ops::StridedSliceAttrs{.end_mask = 2, .shrink_axis_mask = 1});
  Expect("STRIDED_SLICE", {Matrix(), Ints({0, 0, 1}), Ints({0, 0, 1}), Ints({1, 1, 1})}, {{2, 1, 1}, {2, 5}},
         ops::StridedSliceAttrs{.ellipsis_mask = 1, .new_axis_mask = 2, .end_is_offset = true});
}

TEST(KnownValues, Rearranging) {
  Expect("PAD", {Matrix(), Ints({0, 0, 1, 0})}, {{2, 4}, {0, 1, 2, 3, 0, 4, 5, 6}});
  Expect("PADV2", {Row({1}), Ints({1, 2}), Row({9})}, Row({9, 1, 9, 9}));
  Expect("MIRROR_PAD", {Matrix(), Ints({1, 0, 2, 1})}, {{3, 6}, {6, 5, 4, 5, 6, 5, 3, 2, 1, 2, 3, 2, 6, 5, 4, 5, 6, 5}},
         ops::MirrorPadAttrs{});
  Expect("MIRROR_PAD", {Row({1, 2, 3}), Ints({2, 1})}, Row({2, 1, 1, 2, 3, 3}), ops::MirrorPadAttrs{true});
  Expect("TRANSPOSE", {Matrix(), Ints({1, 0})}, {{3, 2}, {1, 4, 2, 5, 3, 6}});
  Expect("REVERSE_V2", {Matrix(), Ints({1})}, {{2, 3}, {3, 2, 1, 6, 5, 4}});
  Expect("TILE", {{{2, 1}, {1, 2}}, Ints({2, 2})}, {{4, 2}, {1, 1, 2, 2, 1, 1, 2, 2}});
  Expect("BROADCAST_TO", {Row({1, 2}), Ints({2, 2})}, {{2, 2}, {1, 2, 1, 2}});
  const Data deep = {{1, 1, 2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}};
  const Data wide = {{1, 2, 4, 1}, {1, 2, 5, 6, 3, 4, 7, 8}};
  Expect("DEPTH_TO_SPACE", {deep}, wide, ops::BlockAttrs{2});
  Expect("SPACE_TO_DEPTH", {wide}, deep, ops::BlockAttrs{2});
  Expect("GATHER", {Matrix(), Ints({2, 0})}, {{2, 2}, {3, 1, 6, 4}}, ops::GatherAttrs{1});
  Expect("GATHER", {Matrix(), Ints({2, 0})}, Row({3, 4}), ops::GatherAttrs{1, 1});
  Expect("GATHER_ND", {Matrix(), {{2, 2}, {1, 0, 0, 2}, kInt64}}, Row({4, 3}));
}

TEST(KnownValues, BadDataIsAnErrorThatNamesTheNode) {
  EXPECT_TRUE(FailsWith(Evaluate("GATHER", {Matrix(), Ints({2})}, {Row({})}, ops::GatherAttrs{}),
                        "GATHER(n0): index 2 is out of range"));
  EXPECT_TRUE(FailsWith(Evaluate("GATHER_ND", {Matrix(), Ints({0, -1})}, {Row({})}, {}), "index -1 is out of range"));
  for (const char* op : {"DIV", "FLOOR_DIV", "FLOOR_MOD"}) {
    EXPECT_TRUE(FailsWith(Evaluate(op, {Ints({1}), Ints({1, 0})}, {Ints({})}, {}), "division by zero"));
  }
  EXPECT_TRUE(FailsWith(Evaluate("POW", {Ints({2}), Ints({-1})}, {Ints({})}, {}), "negative power"));
}

}  // namespace
}  // namespace allot::test
