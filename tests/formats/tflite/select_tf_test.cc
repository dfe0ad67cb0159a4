#include <flatbuffers/flexbuffers.h>

#include <protozero/pbf_writer.hpp>
#include <variant>

#include "tests/formats/tflite/file_builder.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using testing::ElementsAre;

using Attributes = std::vector<std::pair<std::string, std::variant<int64_t, float, std::string, std::vector<int64_t>>>>;

// The options as the converter writes them.
std::vector<uint8_t> OptionsOf(const std::string& op, const Attributes& attributes) {
  std::string node_def;
  protozero::pbf_writer node(node_def);
  node.add_string(2, op);
  for (const auto& [name, value] : attributes) {
    protozero::pbf_writer entry(node, 5);
    entry.add_string(1, name);
    protozero::pbf_writer field(entry, 2);
    if (const auto* text = std::get_if<std::string>(&value)) field.add_string(2, *text);
    if (const auto* integer = std::get_if<int64_t>(&value)) field.add_int64(3, *integer);
    if (const auto* real = std::get_if<float>(&value)) field.add_float(4, *real);
    if (const auto* list = std::get_if<std::vector<int64_t>>(&value))
      protozero::pbf_writer(field, 1).add_packed_int64(3, list->begin(), list->end());
  }
  flexbuffers::Builder options;
  options.Vector([&] {
    options.String(op);
    options.String(node_def);
  });
  options.Finish();
  return options.GetBuffer();
}

// The first tensor is the input, and the others are constants.
StoredModel FlexModel(const std::string& op, std::vector<StoredTensor> tensors, const Attributes& attributes = {}) {
  StoredOperator node = {
      .code = tflite::Builtin::CUSTOM, .custom_name = "Flex" + op, .custom_options = OptionsOf(op, attributes)};
  for (int i = 0; i < std::ssize(tensors); ++i) node.inputs.push_back(i);
  node.outputs = {static_cast<int>(tensors.size())};
  tensors.emplace_back();
  return {{{tensors, {node}, {0}, node.outputs}}};
}

std::vector<double> Evaluate(const StoredModel& file, const std::vector<double>& input) {
  return RunWith(ValueOf(file.Load()), {input})[0].numbers;
}

TEST(SelectTf, TwinsRunWithTheirAttributes) {
  EXPECT_THAT(Evaluate(FlexModel("AddV2", {{{2}}, {.shape = {}, .data = BytesOf<float>({10})}}), {1, 2}),
              ElementsAre(11, 12));
  EXPECT_THAT(Evaluate(FlexModel("LeakyRelu", {{{2}}}, {{"alpha", 0.5F}}), {-4, 2}), ElementsAre(-2, 2));
  EXPECT_THAT(Evaluate(FlexModel("Erf", {{{1}}}), {1}), ElementsAre(testing::DoubleNear(0.8427008, 1e-6)));
  const StoredTensor row = {.shape = {1, 2}, .data = BytesOf<float>({3, 4})};
  EXPECT_THAT(Evaluate(FlexModel("MatMul", {{{1, 2}}, row}, {{"transpose_b", int64_t{1}}}), {1, 2}), ElementsAre(11));
  const StoredTensor one = {{}, tflite::TensorType::INT32, BytesOf<int32_t>({1})};
  EXPECT_THAT(
      Evaluate(FlexModel("ConcatV2", {{{2, 1}}, {.shape = {2, 1}, .data = BytesOf<float>({8, 9})}, one}), {1, 2}),
      ElementsAre(1, 8, 2, 9));
  const Model sum = ValueOf(FlexModel("Sum", {{{2, 2}}, one}, {{"keep_dims", int64_t{1}}}).Load());
  EXPECT_THAT(RunWith(sum, {{1, 2, 3, 4}})[0].info.shape, ElementsAre(2, 1));
  EXPECT_EQ(ValueOf(Explain(sum, On({"cpu"}))).operator_set, "select-tf");
}

TEST(SelectTf, AConvolutionsFilterIsRearranged) {
  const std::vector<StoredTensor> tensors = {{{1, 1, 2, 2}},
                                             {.shape = {1, 1, 2, 2}, .data = BytesOf<float>({1, 10, 100, 1000})}};
  Attributes attributes = {{"padding", "VALID"}, {"strides", std::vector<int64_t>{1, 1, 2, 1}}};
  EXPECT_THAT(Evaluate(FlexModel("Conv2D", tensors, attributes), {1, 2, 3, 4}), ElementsAre(201, 2010));
  EXPECT_THAT(Evaluate(FlexModel("DepthwiseConv2dNative", tensors, attributes), {1, 2, 3, 4}),
              ElementsAre(1, 10, 200, 2000));
  attributes.emplace_back("data_format", "NCHW");
  EXPECT_TRUE(FailsWith(Session::Create(ValueOf(FlexModel("Conv2D", tensors, attributes).Load()), On({"none"})),
                        "Unsupported op: FlexConv2D"));
}

TEST(SelectTf, DamagedOptionsNameTheNode) {
  StoredModel file = FlexModel("Abs", {{{1}}});
  file.graphs[0].operators[0].custom_options = {1, 2, 3};
  EXPECT_TRUE(FailsWith(file.Load(), "node FlexAbs(node_0) (#0): its options"));
}

}  // namespace
}  // namespace allot::test
