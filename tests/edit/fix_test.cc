#include "allot/tools/fix.h"

#include <cstdlib>

#include "allot/tools/edit.h"
#include "allot/tools/output_files.h"
#include "core/ops/convolution.h"
#include "core/ops/elements.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/joining.h"
#include "core/ops/normalization.h"
#include "core/ops/pooling.h"
#include "core/ops/reduction.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "edit/fix/rewrite.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace allot::test {
namespace {

using enum DataType;
using ops::Padding;

const Kind kCodes = Spanning(kInt8, 2);
const Kind kIndex = {kInt32};
const Kind kProbability = Quantized(kInt8, 1.0F / 256, -128);

// A layer on the NPU, so that a fallback beside it costs a crossing.
int Layer(GraphBuilder& g, int x, int64_t from, int64_t to = 8) {
  return g.Layer("CONV_2D", x, {to, 1, 1, from}, ops::ConvAttrs());
}
int Stem(GraphBuilder& g, int64_t height, int64_t width, int64_t channels = 8) {
  return Layer(g, g.Input(kCodes, {1, height, width, 3}), 3, channels);
}
int Reshape(GraphBuilder& g, int x, const std::vector<double>& shape) {
  return g.Op("RESHAPE", {x, g.Ints(shape)}, ops::ReshapeAttrs());
}

int RankedRows(GraphBuilder& g, int scores, double count) {
  return g.MultiOp("TOPK_V2", {scores, g.Ints({count})}, {g.KindOf(scores), kIndex})[1];
}

void BuildRankingTail(GraphBuilder& g) {
  const int x = Stem(g, 8, 8);
  const int rows = RankedRows(g, Reshape(g, Layer(g, x, 8, 1), {64}), 16);
  const int boxes = g.Op("RELU", {g.Op("GATHER", {Reshape(g, x, {64, 8}), rows}, ops::GatherAttrs())});
  RankedRows(g, g.Op("DEQUANTIZE", {boxes}, Kind()), 2);
}

struct Case {
  std::string rewrite;
  std::string chip;
  std::string rule;  // Which no node may break afterwards. Empty if the rewrite leaves such nodes on the CPU.
  void (*build)(GraphBuilder&);
  std::string definition = {};  // Of the rule, if the chip lacks it.
  bool is_exact = true;
};

// clang-format off
const Case kCases[] = {
    {"softmax_beta", "rk3588", "softmax.beta",
     [](GraphBuilder& g) { g.Op("SOFTMAX", {Stem(g, 64, 64)}, kProbability, ops::SoftmaxAttrs{2}); },
     "measure = 'beta'\none_of = [1]"},
    {"one_quantization", "rk3588", "concat.scales",
     [](GraphBuilder& g) { const int x = Stem(g, 32, 32); Layer(g, g.Op("CONCATENATION", {Layer(g, x, 8), x}, ops::AxisAttrs{3}), 16); },
     "operators = ['CONCATENATION']\nproperty = 'same_quantization'", false},
    {"channel_padding", "rk3588", "conv.channels", [](GraphBuilder& g) { Layer(g, Layer(g, Stem(g, 32, 32, 16), 16, 21), 21, 16); },
     "operators = ['CONV_2D']\nmeasure = 'output_channels'\nmultiple_of = 16"},
    {"pool_steps", "ethos-u65", "pool.height",
     [](GraphBuilder& g) { g.Op("MAX_POOL_2D", {Stem(g, 512, 4)}, ops::PoolAttrs{Padding::kValid, {1, 1}, {512, 4}}); }},
    {"mean_steps", "ethos-u65", "mean.size",
     [](GraphBuilder& g) { g.Op("MEAN", {Stem(g, 1, 5000), g.Ints({2})}, ops::ReduceAttrs{true}); }, "", false},
    {"stride_steps", "ethos-u65", "stride.padded",
     [](GraphBuilder& g) { g.Layer("CONV_2D", Stem(g, 32, 32), {8, 7, 7, 8}, ops::ConvAttrs{Padding::kSame, {4, 4}}); }},
    {"stride_steps", "ethos-u65", "depthwise.stride",
     [](GraphBuilder& g) { g.Layer("DEPTHWISE_CONV_2D", Stem(g, 33, 32), {1, 5, 5, 8}, ops::ConvAttrs{Padding::kSame, {4, 4}}); }},
    {"resize_steps", "ethos-u65", "resize.factor",
     [](GraphBuilder& g) { Layer(g, g.Op("RESIZE_NEAREST_NEIGHBOR", {Stem(g, 4, 4), g.Ints({64, 64})}, ops::ResizeAttrs{false, true}), 8); }},
    {"leaky_relu", "edgetpu", "op.unsupported",
     [](GraphBuilder& g) { Layer(g, g.Op("LEAKY_RELU", {Stem(g, 64, 64)}, ops::LeakyReluAttrs{0.1F}), 8); }},
    {"division", "ethos-u65", "op.unsupported",
     [](GraphBuilder& g) { g.Op("DIV", {Stem(g, 32, 32), g.Constant(Quantized(kInt8, 1), {1}, {3})}, ops::ArithmeticAttrs()); }, "", false},
    {"subtraction", "rk3588", "sub.constant",
     [](GraphBuilder& g) { const int x = Stem(g, 32, 32); Layer(g, g.Op("SUB", {g.RandomConstant(kCodes, {1, 32, 32, 8}), x}, g.KindOf(x), ops::ArithmeticAttrs()), 8); }, "", false},
    {"broadcast", "rk3588", "broadcast.channels",
     [](GraphBuilder& g) { const int x = Stem(g, 32, 32); Layer(g, g.Op("MUL", {x, Layer(g, x, 8, 1)}, ops::ArithmeticAttrs()), 8); },
     "operators = ['MUL']\nproperty = 'channel_broadcast'"},
    {"broadcast", "edgetpu", "broadcast.channels",
     [](GraphBuilder& g) { const int x = Stem(g, 64, 64, 20); Layer(g, g.Op("ADD", {g.RandomConstant(kCodes, {64, 1}), Layer(g, x, 20, 20)}, ops::ArithmeticAttrs()), 20); },
     "operators = ['ADD']\nproperty = 'channel_broadcast'"},
    {"depth_multiplier", "rk3588", "depthwise.multiplier",
     [](GraphBuilder& g) { Layer(g, g.Layer("DEPTHWISE_CONV_2D", Stem(g, 32, 32), {1, 3, 3, 16}, ops::ConvAttrs()), 16); },
     "measure = 'depth_multiplier'\nmax = 1"},
    {"low_rank", "rk3588", "rank.max", [](GraphBuilder& g) {
       const int blocks = g.Op("TRANSPOSE", {Reshape(g, Stem(g, 16, 16), {1, 16, 16, 2, 2, 2}), g.Ints({0, 1, 3, 2, 4, 5})});
       Layer(g, Reshape(g, blocks, {1, 32, 32, 2}), 2); }},
    {"low_rank", "rk3588", "rank.max", [](GraphBuilder& g) {
       const int blocks = g.Op("TRANSPOSE", {Reshape(g, Stem(g, 12, 10), {3, 4, 2, 5, 2, 4}), g.Ints({1, 0, 3, 2, 5, 4})});
       Layer(g, Reshape(g, g.Op("RELU", {blocks}), {1, 12, 10, 8}), 8); }},
    {"transpose_parts", "rk3588", "transpose.size",
     [](GraphBuilder& g) { Layer(g, g.Op("TRANSPOSE", {Stem(g, 160, 128), g.Ints({0, 2, 1, 3})}), 8); }},
    {"constant_gather", "ethos-u65", "op.unsupported",
     [](GraphBuilder& g) { Layer(g, g.Op("GATHER", {Stem(g, 8, 32), g.Ints({5, 6, 7, 0})}, ops::GatherAttrs{1}), 8); }},
    {"constant_gather", "ethos-u65", "op.unsupported", [](GraphBuilder& g) {
       const int order = g.Ints({19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0});
       Layer(g, g.Op("GATHER", {Stem(g, 16, 16, 20), order}, ops::GatherAttrs{3}), 20); }},
    {"flat_gather", "rk3588", "", [](GraphBuilder& g) { g.Op("GATHER_ND", {Stem(g, 4, 5), g.Constant(kIndex, {2, 3}, {0, 3, 1, 0, 2, 4})}); }},
    {"one_hot_gather", "rk3588", "gather.constant", [](GraphBuilder& g) {
       const int rows = RankedRows(g, g.Input({}, {64}), 32);
       Layer(g, g.Op("GATHER", {Stem(g, 64, 256, 32), rows}, ops::GatherAttrs{1}), 32); }},
    {"element_gather", "rk3588", "", [](GraphBuilder& g) {
       const int rows = g.Op("BROADCAST_TO", {g.Input(kIndex, {1, 1, 8, 1}), g.Ints({1, 1, 8, 64})});
       Layer(g, g.Op("GATHER_ELEMENTS", {Stem(g, 1, 1024, 64), rows}, ops::ElementsAttrs{2}), 64); }},
    {"integer_kernel", "ethos-u65", "precision.unsupported",
     [](GraphBuilder& g) { g.Op("QUANTIZE", {g.Op("TANH", {g.Op("DEQUANTIZE", {Stem(g, 32, 32)}, Kind())})}, kCodes); }, "", false},
    {"lookup_table", "ethos-u65", "", [](GraphBuilder& g) {
       g.Op("QUANTIZE", {g.Op("SIGN", {g.Op("SIN", {g.Op("DEQUANTIZE", {Stem(g, 32, 32)}, Kind())})})}, kCodes); }},
    {"float_tail", "rk3588", "", BuildRankingTail},
};
// clang-format on

Model ModelOf(void (*build)(GraphBuilder&)) {
  GraphBuilder graph;
  build(graph);
  return graph.Build();
}

Options OnChip(const std::string& chip) { return {.npu = chip, .tuning = "none", .threads = 1}; }

std::vector<std::string> Kept(const FixReport& report) {
  std::vector<std::string> names;
  for (const TriedRewrite& rewrite : report.rewrites) {
    if (rewrite.dropped_because.empty()) names.push_back(rewrite.name);
  }
  return names;
}

TEST(Fix, EachRewriteMakesItsFallbackDisappear) {
  const TemporaryFolder folder;
  std::set<std::string> tested = {"separate_scales"};
  for (const Case& each : kCases) {
    const std::string name = each.rewrite + "." + std::to_string(&each - kCases) + "." + each.chip;
    SCOPED_TRACE(name);
    tested.insert(each.rewrite);
    const std::string profile =
        "extends = '" + each.chip + "'\n[rules.'" + each.rule + "']\nremedy = ''\n" + each.definition;
    const Options options = OnChip(each.definition.empty() ? each.chip : folder.Write("chip.toml", profile));
    const Model model = ModelOf(each.build);
    Diagnosis before = ValueOf(Diagnose(model, options));
    ASSERT_TRUE(Succeeds(MarkFixable(model, before)));
    EXPECT_THAT(before.causes, testing::Contains(testing::Field(&Cause::rewrite, each.rewrite)));

    const FixReport report = ValueOf(Fix(model, options));
    EXPECT_THAT(Kept(report), testing::Contains(each.rewrite)) << FixText(report);
    EXPECT_EQ(std::ranges::count(report.remaining.causes, each.rule, &Cause::rule), 0) << FixText(report);
    EXPECT_EQ(report.after.segments, 1);
    EXPECT_EQ(report.after.board_failures, 0);
    const double change =
        LargestDifference(RunRandomly(report.model, On({"none"}))[0], RunRandomly(model, On({"none"}))[0]);
    EXPECT_LE(change, each.is_exact ? 0 : 1);

    // For bench/agreement/confirm_fixes.py.
    if (const char* kept = std::getenv("ALLOT_KEEP_FIXES"); kept && each.definition.empty()) {
      const Model with_shapes = ValueOf(SimplifyModel(model, {.optimize = false}));
      OutputFiles files;
      ASSERT_TRUE(Succeeds(files.Add(kept + ("/" + name + ".original.tflite"), ValueOf(EncodeModel(with_shapes)))));
      ASSERT_TRUE(Succeeds(files.Add(kept + ("/" + name + ".fixed.tflite"), ValueOf(EncodeModel(report.model)))));
      ASSERT_TRUE(Succeeds(files.Commit()));
    }
  }
  EXPECT_EQ(tested.size(), edit::Catalogue().size());
}

TEST(Fix, DropsARewriteThatChangesTheOutputsOrSavesNothing) {
  // In one int8 scale with 1, the reciprocal of 85 is a third too small.
  const Model lossy = ModelOf([](GraphBuilder& g) {
    const int divisors = g.Constant(Quantized(kInt8, 1), {2}, {1, 85});
    g.Op("DIV", {Stem(g, 32, 32, 2), divisors}, Spanning(kInt8, 0.03F), ops::ArithmeticAttrs());
  });
  const FixReport refused = ValueOf(Fix(lossy, OnChip("ethos-u65")));
  ASSERT_EQ(refused.rewrites.size(), 1);
  EXPECT_THAT(refused.rewrites[0].dropped_because, testing::HasSubstr("an output moves by"));
  EXPECT_EQ(ValueOf(EncodeModel(refused.model)), ValueOf(EncodeModel(lossy)));
  EXPECT_THAT(Kept(ValueOf(Fix(lossy, OnChip("ethos-u65"), {.tolerance = 1}))), testing::ElementsAre("division"));
  EXPECT_TRUE(ValueOf(Fix(lossy, OnChip("ethos-u65"), {.skip = {"division"}})).rewrites.empty());
  EXPECT_TRUE(FailsWith(Fix(lossy, OnChip("ethos-u65"), {.skip = {"divison"}}), "did you mean 'division'"));

  const Model stranded =
      ModelOf([](GraphBuilder& g) { g.Op("LEAKY_RELU", {g.Op("ELU", {Stem(g, 64, 64)})}, ops::LeakyReluAttrs{0.1F}); });
  EXPECT_EQ(ValueOf(Fix(stranded, OnChip("edgetpu"))).rewrites.at(0).dropped_because, "it saves no time");
}

TEST(Fix, SplitsATailOffThatJoinsAgain) {
  const Model model = ModelOf(BuildRankingTail);
  const FixReport report = ValueOf(Fix(model, OnChip("rk3588"), {.split_tail = true}));
  EXPECT_EQ(report.after.fallbacks, 0);
  const Model joined = ValueOf(JoinModels(report.model, report.tail.value()));
  EXPECT_EQ(RunRandomly(joined, On({"none"}))[0].numbers, RunRandomly(model, On({"none"}))[0].numbers);
  EXPECT_TRUE(FailsWith(Fix(report.model, OnChip("rk3588"), {.split_tail = true}), "no top-k or suppression tail"));
}

TEST(Fix, GivesBoxesAndScoresSeparateScalesIfThatIsCloserToTheReference) {
  const auto heads = [](bool quantized) {
    GraphBuilder g;
    const Kind shared = Quantized(kInt8, 2.5F, -128);
    const int boxes = g.Input(quantized ? shared : Kind(), {1, 100, 4});
    int scores = g.Input(quantized ? kProbability : Kind(), {1, 100, 80});
    if (quantized) scores = g.Op("QUANTIZE", {scores}, shared);
    g.Op("CONCATENATION", {boxes, scores}, ops::AxisAttrs{2});
    g.graph().tensors.back().shape = {1, 100, 84};
    return g.Build();
  };
  EXPECT_TRUE(ValueOf(Fix(heads(true), OnChip("ethos-u65"))).rewrites.empty());
  const FixReport report = ValueOf(Fix(heads(true), OnChip("ethos-u65"), {.reference = heads(false)}));
  EXPECT_THAT(Kept(report), testing::ElementsAre("separate_scales"));
  EXPECT_GT(report.before.reference_error.value(), 1e-3);
  EXPECT_LT(report.after.reference_error.value(), 1e-6);
}

}  // namespace
}  // namespace allot::test
