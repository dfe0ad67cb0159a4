#include "core/ops/stablehlo_indexing.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using enum ops::Combiner;
using Vector = std::vector<double>;

struct Operand {
  DataType type;
  Shape shape;
  Vector numbers;
};

struct Case {
  const char* type;
  std::vector<Operand> inputs;
  std::any attributes;
  Vector expected;
  const char* refusal = nullptr;
};

// The first input is fed, and the others are constants.
void Check(const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    SCOPED_TRACE(testing::Message() << c.type << " case " << &c - cases.data());
    GraphBuilder builder;
    std::vector<int> inputs;
    inputs.reserve(c.inputs.size());
    for (const Operand& input : c.inputs) {
      inputs.push_back(inputs.empty() ? builder.Input({input.type}, input.shape)
                                      : builder.Constant({input.type}, input.shape, input.numbers));
    }
    builder.Op(c.type, inputs, c.attributes);
    if (c.refusal) {
      EXPECT_TRUE(FailsWith(Explain(builder.Build()), c.refusal));
    } else {
      EXPECT_EQ(RunWith(builder.Build(), {c.inputs[0].numbers})[0].numbers, c.expected);
    }
  }
}

Operand List(DataType type, const Vector& numbers) { return {type, {std::ssize(numbers)}, numbers}; }
Operand Matrix() { return {kFloat32, {3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9}}; }

TEST(Stablehlo, Elementwise) {
  Check({
      {"STABLEHLO_ADD", {List(kInt8, {100, 1}), List(kInt8, {100, 2})}, {}, {-56, 3}},
      {"STABLEHLO_ADD", {List(kBool, {1, 1, 0}), List(kBool, {1, 0, 0})}, {}, {1, 1, 0}},
      {"STABLEHLO_MULTIPLY", {List(kFloat16, {1.5, 2}), List(kFloat16, {2, -3})}, {}, {3, -6}},
      {"STABLEHLO_MAXIMUM", {List(kUInt32, {4e9, 1}), List(kUInt32, {5, 2})}, {}, {4e9, 2}},
      {"STABLEHLO_MINIMUM", {List(kFloat64, {-1, 3}), List(kFloat64, {5, 2})}, {}, {-1, 2}},
      {"STABLEHLO_AND", {List(kInt64, {12, -1}), List(kInt64, {10, 5})}, {}, {8, 5}},
      {"STABLEHLO_SHIFT_LEFT", {List(kInt32, {-3, 1, 1}), List(kInt32, {2, 32, -1})}, {}, {-12, 0, 0}},
      {"STABLEHLO_AND", {Matrix(), Matrix()}, {}, {}, "not defined for float32"},
      {"STABLEHLO_ADD", {Matrix(), List(kFloat32, {1})}, {}, {}, "input 1 must have the shape [3, 3]"},
  });
}

TEST(Stablehlo, Pad) {
  using Spacing = ops::SpacingAttrs;
  const std::vector<Operand> inputs = {Matrix(), List(kFloat32, {-1})};
  Check({
      {"STABLEHLO_PAD", inputs, Spacing{{-2, 1}, {0, 0}, {0, 1}}, {-1, 7, -1, 8, -1, 9}},
      {"STABLEHLO_PAD", inputs, Spacing{{-1, 0}, {-1, -2}, {1, 0}}, {-1, 4, -1}},
      {"STABLEHLO_PAD", inputs, Spacing{{-5, 0}, {3, 0}, {0, 0}}, {-1, -1, -1}},
      {"STABLEHLO_PAD", inputs, Spacing{{0}, {0, 0}, {0, 0}}, {}, "the margins before must be 2 values"},
      {"STABLEHLO_PAD", inputs, Spacing{{0, 0}, {0, 0}, {-1, 0}}, {}, "the gaps"},
      {"STABLEHLO_PAD", inputs, Spacing{{-4, 0}, {0, 0}, {0, 0}}, {}, "negative dimension"},
  });
}

TEST(Stablehlo, ReduceWindow) {
  using Windows = ops::ReduceWindowAttrs;
  const std::vector<Operand> inputs = {Matrix(), List(kFloat32, {1})};
  const auto builtin = [&](const Vector& strides) {
    return std::vector{inputs[0], inputs[1], List(kInt64, {2, 1}), List(kInt64, strides), List(kInt64, {2, 1})};
  };
  Check({
      {"STABLEHLO_REDUCE_WINDOW", inputs, Windows{kMaximum, {2, 2}}, {5, 6, 8, 9}},
      // Margins and gaps hold the initial value, which a sum counts each time.
      {"STABLEHLO_REDUCE_WINDOW", inputs, Windows{kAdd, {1, 3}, {2, 3}, {}, {{0, 1}, {0, 0}, {0, 1}}}, {4, 7, 10, 19}},
      {"STABLEHLO_REDUCE_WINDOW", inputs, Windows{kAdd, {4, 1}}, {}},
      {"STABLEHLO_REDUCE_WINDOW", inputs, Windows{kAdd, {0, 1}}, {}, "the window's sizes"},
      {"REDUCE_WINDOW", builtin({1, 2}), Windows{kMultiply}, {7, 27}},
      {"REDUCE_WINDOW", builtin({1, 0}), Windows{kMultiply}, {}, "the strides"},
  });
}

TEST(Stablehlo, Gather) {
  using Indexing = ops::IndexingAttrs;
  const std::vector<Operand> picks = {Matrix(), List(kInt32, {2, 0})};
  Check({
      {"STABLEHLO_GATHER", picks, Indexing{{1}, {0}, {0}, 1, {1, 3}}, {7, 8, 9, 1, 2, 3}},
      {"STABLEHLO_GATHER", picks, Indexing{{0}, {1}, {1}, 1, {3, 1}}, {3, 1, 6, 4, 9, 7}},
      // The corner is at row -4, column 1e12, and is moved in.
      {"STABLEHLO_GATHER", {Matrix(), List(kInt64, {1e12, -4})}, Indexing{{0, 1}, {}, {1, 0}, 0, {2, 2}}, {2, 3, 5, 6}},
      {"STABLEHLO_GATHER", picks, Indexing{{1}, {0}, {0}, 1, {1, 4}}, {}, "does not fit"},
      {"STABLEHLO_GATHER", picks, Indexing{{1}, {0}, {0}, 1, {2, 3}}, {}, "is collapsed"},
      {"STABLEHLO_GATHER", picks, Indexing{{2}, {0}, {0}, 1, {1, 3}}, {}, "the window axes"},
      {"STABLEHLO_GATHER", picks, Indexing{{1}, {0}, {2}, 1, {1, 3}}, {}, "the indexed axes"},
      {"STABLEHLO_GATHER", picks, Indexing{{1}, {0}, {0}, 0, {1, 3}}, {}, "2 coordinates"},
  });
}

TEST(Stablehlo, Scatter) {
  using Indexing = ops::IndexingAttrs;
  const Operand updates = {kFloat32, {2, 2}, {10, 20, 30, 40}};
  Check({
      {"STABLEHLO_SCATTER",
       {Matrix(), List(kInt32, {1, 1}), updates},
       Indexing{{1}, {0}, {0}, 1, {}, kAdd},
       {1, 2, 3, 44, 65, 6, 7, 8, 9}},
      // One corner of the window is inside.
      {"STABLEHLO_SCATTER",
       {Matrix(), List(kInt64, {-1, 2}), updates},
       Indexing{{0, 1}, {}, {0, 1}, 0},
       {1, 2, 30, 4, 5, 6, 7, 8, 9}},
      {"STABLEHLO_SCATTER",
       {Matrix(), List(kInt32, {0, 1, 2}), updates},
       Indexing{{1}, {0}, {0}, 1},
       {},
       "do not have a window for each"},
  });
}

}  // namespace
}  // namespace allot::test
