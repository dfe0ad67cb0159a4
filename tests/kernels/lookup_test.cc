#include "core/ops/lookup.h"

#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Vector = std::vector<double>;

Status RunStatus(const Model& model, const std::vector<Vector>& inputs) {
  Session session = ValueOf(Session::Create(model, On({"none"})));
  SetInputs(session, inputs);
  return session.Run();
}

Model Embedding(const Kind& table, const Kind& output) {
  GraphBuilder builder;
  builder.Op("EMBEDDING_LOOKUP", {builder.Input({kInt32}, {2}), builder.Constant(table, {3, 2}, {1, 2, 3, 4, 5, 100})},
             output);
  return builder.Build();
}

TEST(EmbeddingLookup, CopiesOrDequantizesRows) {
  const Kind by_row = {kInt8, {{0.5, 1, 2}, {0, 0, 0}}};
  const struct {
    Kind table, output;
    Vector expected;
  } cases[] = {
      {{}, {}, {5, 100, 1, 2}},
      {Quantized(kInt8, 2), Quantized(kInt8, 2), {5, 100, 1, 2}},
      {Quantized(kUInt8, 2, 3), {}, {4, 194, -4, -2}},
      {by_row, {}, {10, 200, 0.5, 1}},
      {by_row, {kFloat16}, {10, 200, 0.5, 1}},
  };
  for (const auto& c : cases) EXPECT_EQ(RunWith(Embedding(c.table, c.output), {{2, 0}})[0].numbers, c.expected);
}

TEST(EmbeddingLookup, RefusesBadIdsAndTypes) {
  EXPECT_TRUE(FailsWith(RunStatus(Embedding({}, {}), {{0, 3}}), "index 3 is out of range"));
  EXPECT_TRUE(FailsWith(RunStatus(Embedding({}, {}), {{-1, 0}}), "index -1 is out of range"));
  EXPECT_TRUE(FailsWith(Explain(Embedding({}, {kInt8})), "a dequantized output"));
  EXPECT_TRUE(FailsWith(Explain(Embedding({kInt8, {{1, 2}, {0, 0}, 1}}, {})), "not by row"));
}

TEST(EmbeddingLookupSparse, CombinesTheRowsOfEachPlace) {
  using enum ops::SparseLookupAttrs::Combiner;
  const std::pair<ops::SparseLookupAttrs::Combiner, Vector> cases[] = {
      {kSum, {43, 0, 200}}, {kMean, {43.0 / 7, 0, 100}}, {kRootOfSquares, {43.0 / 5, 0, 100}}};
  for (const auto& [combiner, expected] : cases) {
    GraphBuilder builder;
    builder.Op("EMBEDDING_LOOKUP_SPARSE",
               {builder.Input({kInt32}, {3}), builder.Input({kInt32}, {3, 2}), builder.Ints({3, 2}),
                builder.Constant({}, {3}, {3, 4, 2}), builder.Constant({}, {3, 1}, {1, 10, 100})},
               Kind(), ops::SparseLookupAttrs{combiner});
    const Model model = builder.Build();
    EXPECT_THAT(RunWith(model, {{0, 1, 2}, {0, 0, 0, 1, 2, 0}})[0].numbers, Pointwise(DoubleNear(1e-5), expected));
    EXPECT_TRUE(FailsWith(RunStatus(model, {{0, 1, 5}, {0, 0, 0, 1, 2, 0}}), "index 5 is out of range"));
    EXPECT_TRUE(FailsWith(RunStatus(model, {{0, 1, 2}, {0, 0, 0, 1, 3, 0}}), "index 3 is out of range"));
  }
}

TEST(HashtableLookup, ReportsHitsAndZeroesMisses) {
  const auto model = [](const Vector& keys) {
    GraphBuilder builder;
    builder.MultiOp("HASHTABLE_LOOKUP",
                    {builder.Input({kInt32}, {4}), builder.Ints(keys), builder.Constant({}, {3}, {1, 2, 3})},
                    {{}, {kUInt8}});
    return builder.Build();
  };
  const std::vector<Values> outputs = RunWith(model({-5, 0, 7}), {{7, 1, -5, 8}});
  EXPECT_THAT(outputs[0].numbers, ElementsAre(3, 0, 1, 0));
  EXPECT_THAT(outputs[1].numbers, ElementsAre(1, 0, 1, 0));
  EXPECT_TRUE(FailsWith(Explain(model({1, 2, 3, 4})), "no row for each of 4 keys"));
}

// The expected bits are LiteRT's.
TEST(LshProjection, HashesAsLiteRtDoes) {
  const auto model = [](bool dense, const Vector& weights) {
    GraphBuilder builder;
    builder.Op("LSH_PROJECTION",
               {builder.Constant({}, {3, 2}, {0.1, 0.2, 0.3, 0.4, 0.5, 0.6}), builder.Input({kInt32}, {3, 2}),
                builder.Constant({}, {std::ssize(weights)}, weights)},
               Kind{kInt32}, ops::LshAttrs{dense});
    return builder.Build();
  };
  const Vector items = {1, 2, 3, 4, 5, 6};
  EXPECT_THAT(RunWith(model(true, {1, 0.5, 0.25}), {items})[0].numbers, ElementsAre(0, 1, 0, 0, 0, 1));
  EXPECT_THAT(RunWith(model(false, {1, 0.5, 0.25}), {items})[0].numbers, ElementsAre(1, 4, 9));
  EXPECT_TRUE(FailsWith(Explain(model(true, {1})), "the weights must have the shape [3]"));
}

}  // namespace
}  // namespace allot::test
