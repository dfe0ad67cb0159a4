#include "allot/tools/builder.h"
#include "allot/tools/edit.h"
#include "core/encodings.h"
#include "core/ops/matrix.h"
#include "core/ops/opaque.h"
#include "formats/tflite/attachments.h"
#include "tests/support/arrays.h"
#include "tests/support/operator_cases.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using std::string_literals::operator""s;
using testing::ElementsAre;

Model Copied(const Model& model) { return ValueOf(Model::FromBytes(ValueOf(EncodeModel(model)))); }
Bytes Stored(std::string_view text) { return ValueOf(Bytes::CopyOf(BytesOf(text))); }

TEST(Writer, EveryOperatorCaseSurvivesAndIsWrittenTheSameAgain) {
  for (const DataType type : {kFloat32, kInt8, kUInt8, kInt16, kInt32}) {
    for (const auto& [name, model] : OperatorCases(type)) {
      SCOPED_TRACE(name);
      // Some cases fuse an activation into an operator for which no file can say so.
      const bool is_unfusable = name.starts_with("SQUARED_DIFFERENCE") || name.starts_with("PRELU") ||
                                name.starts_with("Convolution2DTransposeBias");
      if (is_unfusable && FailsWith(EncodeModel(model), "no option 'activation'")) continue;
      const Model copy = Copied(model);
      EXPECT_EQ(ValueOf(EncodeModel(copy)), ValueOf(EncodeModel(model)));
      EXPECT_EQ(LargestDifference(RunRandomly(copy, On({"none"}))[0], RunRandomly(model, On({"none"}))[0]), 0);
    }
  }
}

TEST(Writer, KeepsSignaturesMetadataAndAttachedFiles) {
  GraphBuilder graph;
  graph.Input({}, {1});
  graph.graph().inputs.clear();  // An unused tensor, so that the indices change.
  const int x = graph.Input({}, {1, 4});
  const int y = graph.Op("FULLY_CONNECTED", {x, graph.RandomConstant({}, {2, 4})},
                         ops::FullyConnectedAttrs{.asymmetric_inputs = true});
  Module module = ValueOf(graph.BuildModule());
  module.signatures = {{"serve", 0, {{"in", x}}, {{"out", y}}}};
  module.metadata["note"] = Stored("hello");
  // Four bytes of a file, a directory entry that points to them, and the closing record.
  const std::string archive =
      "file"s + "PK\1\2" + std::string(42, '\0') + "PK\5\6" + std::string(8, '\0') + "\56\0\0\0\4\0\0\0\0\0"s;
  module.metadata[std::string(tflite::kAttachments)] = Stored(archive);

  const std::vector<std::byte> file = ValueOf(EncodeModel(Model(module)));
  const Model copy = ValueOf(Model::FromBytes(file));
  EXPECT_EQ(StringOf(copy.metadata("note")), "hello");
  EXPECT_EQ(ValueOf(copy.FindSignature("serve")).inputs[0].shape, Shape({1, 4}));
  EXPECT_EQ(copy.outputs()[0].name, module.graphs[0].tensors[y].name);
  EXPECT_TRUE(std::any_cast<ops::FullyConnectedAttrs>(copy.module().graphs[0].nodes[0].attributes).asymmetric_inputs);
  const auto attached = copy.metadata(tflite::kAttachments);
  ASSERT_EQ(attached.size(), archive.size());
  const size_t offset = std::to_integer<size_t>(attached[46]) + 256 * std::to_integer<size_t>(attached[47]);
  EXPECT_EQ(StringOf(std::span(file).subspan(offset, 4)), "file");
}

TEST(Writer, KeepsWeightsSparseAndPackedAndStringsWhole) {
  GraphBuilder graph;
  const int sparse = graph.Constant({}, {2}, {5, 7});
  Tensor& tensor = graph.graph().tensors[sparse];
  tensor.shape = {2, 4};
  tensor.constant = Layered(*tensor.constant, SparseLayout{{{2, 4}, {2, 2, {0, 0, 1}, {1}}, {2, 1}}, sizeof(float)});
  const int packed = graph.Constant(Quantized(kInt8, 1), {1}, {0x3f});
  graph.graph().tensors[packed].shape = {2};
  graph.graph().tensors[packed].constant = Layered(*graph.graph().tensors[packed].constant, PackedCodes{4, true, 2});
  const int words = graph.Strings({"one", "", "three"});
  const Model copy = Copied(graph.Build({graph.Op("DENSIFY", {sparse}), graph.Op("DEQUANTIZE", {packed}, Kind())}));
  const std::vector<Values> outputs = RunWith(copy, {});
  EXPECT_THAT(outputs[0].numbers, ElementsAre(0, 0, 0, 0, 0, 0, 5, 7));
  EXPECT_THAT(outputs[1].numbers, ElementsAre(-1, 3));
  EXPECT_TRUE(copy.module().graphs[0].tensors[sparse].constant->encoding);
  EXPECT_TRUE(copy.module().graphs[0].tensors[packed].constant->encoding);
  const Array strings = ValueOf(ReadConstant(Copied(graph.Build({words})), graph.graph().tensors[words].name));
  EXPECT_THAT(ValuesOf<std::string_view>(strings), ElementsAre("one", "", "three"));
}

TEST(Writer, TheSimplifiedGraphHasItsConstantsFolded) {
  GraphBuilder graph;
  graph.Op("MAXIMUM", {graph.Input({}, {2}), graph.Op("NEG", {graph.Constant({}, {2}, {1, -2})})});
  const Model simplified = ValueOf(SimplifyModel(graph.Build()));
  EXPECT_EQ(simplified.module().graphs[0].nodes.size(), 1);
  EXPECT_THAT(RunWith(simplified, {{0, 0}})[0].numbers, ElementsAre(0, 2));
}

class Builder : public testing::Test {
 protected:
  Builder() {
    const std::vector<float> bias = {1, -5};
    EXPECT_TRUE(Succeeds(builder.AddBuffer("bias", std::as_bytes(std::span(bias)))));
    ValueOf(builder.AddTensor({.name = "bias", .shape = {2}}, "bias"));
    for (const char* name : {"x", "sum", "y"}) ValueOf(builder.AddTensor({.name = name, .shape = {1, 2}}));
  }
  Result<Model> WithAdd(const OperatorOptions& options) {
    EXPECT_TRUE(Succeeds(builder.AddOperator("ADD", {"x", "bias"}, {"sum"}, options)));
    return builder.Build({"x"}, {"sum"});
  }

  ModelBuilder builder;
};

TEST_F(Builder, MakesAModelFromNames) {
  EXPECT_THAT(RunWith(ValueOf(WithAdd({{"activation", "relu"}})), {{3, 3}})[0].numbers, ElementsAre(4, 0));
  ASSERT_TRUE(Succeeds(builder.AddCustomOperator("Reciprocal", {"x"}, {"y"})));
  EXPECT_THAT(RunWith(ValueOf(builder.Build({"x"}, {"y"})), {{4, -2}})[0].numbers, ElementsAre(0.25, -0.5));
}

TEST_F(Builder, KeepsTheOptionsOfAnOperatorThatItDoesNotKnow) {
  ASSERT_TRUE(Succeeds(builder.AddCustomOperator("Mine", {"x"}, {"y"}, {{"strength", 3}})));
  const Model copy = Copied(ValueOf(builder.Build({"x"}, {"y"})));
  EXPECT_THAT(StringOf(std::any_cast<OpaqueAttrs>(copy.module().graphs[0].nodes[0].attributes).options.span()),
              testing::HasSubstr("strength"));
}

TEST_F(Builder, NamesTheCulprit) {
  EXPECT_EQ(ValueOf(builder.AddTensor({.name = "x", .shape = {1, 2}})), 1);
  EXPECT_TRUE(
      FailsWith(builder.AddTensor({.name = "x", .shape = {2}}), "'x' is [1, 2] float32, and cannot be declared again"));
  EXPECT_TRUE(FailsWith(builder.AddTensor({.name = "z", .shape = {3}}, "bias"), "'bias' has 8 bytes"));
  EXPECT_TRUE(FailsWith(builder.AddOperator("ADD", {"x", "bais"}, {"y"}), "did you mean 'bias'"));
  EXPECT_TRUE(FailsWith(builder.AddOperator("CONV2D", {"x"}, {"y"}), "did you mean 'CONV_2D'"));
  ASSERT_TRUE(Succeeds(builder.AddOperator("NEG", {"sum"}, {"y"})));
  EXPECT_TRUE(FailsWith(WithAdd({}), "reads tensor 'sum' (#2) before it is written"));
}

TEST_F(Builder, RefusesASecondWriter) {
  ASSERT_TRUE(Succeeds(WithAdd({})));
  EXPECT_TRUE(FailsWith(WithAdd({}), "writes tensor 'sum'"));
}

TEST_F(Builder, RefusesAnUnknownOption) {
  EXPECT_TRUE(FailsWith(WithAdd({{"axis", 1}}), "no option 'axis', only activation"));
}

TEST_F(Builder, RefusesAShapeThatTheOperatorDoesNotYield) {
  ASSERT_TRUE(Succeeds(builder.AddOperator("CONCATENATION", {"x", "x"}, {"y"}, {{"axis", 1}})));
  EXPECT_TRUE(FailsWith(builder.Build({"x"}, {"y"}), "'y' is declared as [1, 2], but its operator yields [1, 4]"));
}

TEST_F(Builder, DecodesBoxes) {
  const BoxDecoding::Axis axis = {.gain = {9}, .origin = {0, 10}, .centre_scale = {2}, .prior = {3}};
  const auto corners = ValueOf(builder.AddBoxDecoding({axis, axis, true}, {"x", "x", "x", "x"}));
  const auto outputs = RunWith(ValueOf(builder.Build({"x"}, {corners.begin(), corners.end()})), {{0.5, 0.75}});
  EXPECT_THAT(outputs[0].numbers, ElementsAre(1 - 3, 21.5 - 9));
  EXPECT_THAT(outputs[3].numbers, ElementsAre(1 + 3, 21.5 + 9));
  EXPECT_TRUE(FailsWith(builder.AddBoxDecoding({{.prior = {1, 2, 3}}}, {"x", "x", "x", "x"}),
                        "[3], but the encodings have [1, 2]"));
}

}  // namespace
}  // namespace allot::test
