// The expected sequences are LiteRT's.
#include "core/ops/random.h"

#include <limits>

#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Vector = std::vector<double>;

constexpr ops::SeedAttrs kSeeds = {42, 7};

Model Drawing(const char* type, ops::SeedAttrs seeds, const Vector& shape = {5}) {
  GraphBuilder builder;
  builder.Op(type, {builder.Ints(shape)}, Kind(), seeds);
  return builder.Build();
}

TEST(Random, EachRunContinuesTheSeededSequence) {
  const struct {
    const char* type;
    Vector runs[2];
  } cases[] = {
      {"RANDOM_UNIFORM",
       {{0.8627677, 0.6567626, 0.9905459, 0.9031013, 0.7336807},
        {0.8514535, 0.0052124, 0.2054729, 0.0128123, 0.7171280}}},
      {"RANDOM_STANDARD_NORMAL",
       {{-0.4527416, -0.3004075, -0.0788286, 0.1130675, 0.5393324},
        {0.0185701, 0.5668120, 0.1430590, 1.7732501, -0.1130728}}},
  };
  for (const auto& c : cases) {
    Session session = ValueOf(Session::Create(Drawing(c.type, kSeeds), On({"none"})));
    for (const Vector& run : c.runs) EXPECT_THAT(RunAndRead(session)[0].numbers, Pointwise(DoubleNear(1e-6), run));
    EXPECT_TRUE(FailsWith(Explain(Drawing(c.type, kSeeds, {-1})), "negative dimension"));
  }
}

TEST(Random, SessionsWithoutSeedsDiffer) {
  const Model model = Drawing("RANDOM_UNIFORM", {});
  EXPECT_NE(RunWith(model, {})[0].numbers, RunWith(model, {})[0].numbers);
}

TEST(Multinomial, DrawsClassesByTheirOdds) {
  const auto model = [](int64_t classes) {
    GraphBuilder builder;
    builder.Op("MULTINOMIAL", {builder.Input({}, {2, classes}), builder.Ints({5})}, Kind{kInt64}, kSeeds);
    return builder.Build();
  };
  Session session = ValueOf(Session::Create(model(4), On({"none"})));
  SetInputs(session, {{0, 1, 2, 0.5, 1, 1, -std::numeric_limits<double>::infinity(), 1}});
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(3, 3, 2, 3, 2, 1, 3, 1, 3, 3));
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(2, 2, 0, 3, 2, 3, 1, 3, 1, 1));
  EXPECT_TRUE(FailsWith(Explain(model(0)), "no classes"));
}

TEST(RandomBits, YieldsBitsAndTheNextState) {
  using enum ops::RandomBitsAttrs::Algorithm;
  const auto model = [](ops::RandomBitsAttrs::Algorithm algorithm, int64_t state_size) {
    GraphBuilder builder;
    builder.MultiOp("STABLEHLO_RNG_BIT_GENERATOR", {builder.Input({kUInt64}, {state_size})}, {{kUInt64}, {kUInt32}},
                    ops::RandomBitsAttrs{algorithm, {5}});
    return builder.Build();
  };
  const struct {
    ops::RandomBitsAttrs::Algorithm algorithm;
    Vector state, next_state, bits;
  } cases[] = {
      {kPhilox, {1, 2}, {1, 4}, {2100602697, 2847456232, 2074354647, 800269529, 1828267006}},
      {kPhilox, {1, 2, 3}, {1, 4, 3}, {4031113034, 1366700262, 495645701, 3051723414, 89414891}},
      {kThreefry, {1, 2}, {1, 5}, {43444564, 2150618427, 3979645651, 3745730563, 1672743891}},
  };
  for (const auto& c : cases) {
    const std::vector<Values> outputs = RunWith(model(c.algorithm, std::ssize(c.state)), {c.state});
    EXPECT_EQ(outputs[0].numbers, c.next_state);
    EXPECT_EQ(outputs[1].numbers, c.bits);
  }
  EXPECT_TRUE(FailsWith(Explain(model(kThreefry, 3)), "the state must have the shape [2]"));
}

}  // namespace
}  // namespace allot::test
