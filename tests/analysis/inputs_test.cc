#include "allot/tools/inputs.h"

#include <cmath>
#include <set>

#include "tests/support/arrays.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

Result<std::vector<LoadedInput>> Load(const std::vector<TensorInfo>& inputs, const std::vector<std::string>& arguments,
                                      uint64_t seed = 0) {
  return LoadInputs(inputs, {}, arguments, {}, seed);
}

Result<LoadedInput> LoadFile(const TensorInfo& input, std::string_view name, std::string_view contents) {
  const TemporaryFolder folder;
  const Result<std::vector<LoadedInput>> loaded = Load({input}, {folder.Write(name, contents)});
  if (!loaded.ok()) return loaded.error();
  return loaded->front();
}

Result<LoadedInput> LoadArray(const TensorInfo& input, const Array& array) {
  return LoadFile(input, "misnamed.jpg", StringOf(ValueOf(EncodeNpy(array.view()))));
}

template <typename T>
Result<LoadedInput> LoadScalar(DataType type, T value) {
  return LoadArray({.type = type}, ArrayOf<T>({}, {value}));
}

Result<LoadedInput> LoadZeros(const TensorInfo& input, const Shape& shape) {
  return LoadArray(input, ArrayOf(shape, std::vector<float>(ElementCount(shape))));
}

class Arguments : public testing::Test {
 protected:
  std::string LoadedLetters(const std::vector<std::string>& arguments) {
    std::string letters;
    for (const LoadedInput& input : ValueOf(Load(inputs, arguments))) {
      letters += input.random ? "?" : StringOf(input.array.bytes);
    }
    return letters;
  }

  const std::vector<TensorInfo> inputs = {{"left", kUInt8}, {"right", kUInt8}};
  const TemporaryFolder folder;
  const std::string a = folder.Write("a.bin", "a");
  const std::string b = folder.Write("k=3.bin", "b");
};

TEST_F(Arguments, GoByNameAndThenByOrder) {
  EXPECT_EQ(LoadedLetters({a, b}), "ab");
  EXPECT_EQ(LoadedLetters({"right=" + a, "left=" + b}), "ba");
  EXPECT_EQ(LoadedLetters({a, "left=" + b}), "ba");
  EXPECT_EQ(LoadedLetters({"right=" + a}), "?a");
  EXPECT_EQ(LoadedLetters({}), "??");
}

TEST_F(Arguments, MistakesAreNamed) {
  EXPECT_TRUE(FailsWith(Load(inputs, {a, a, a}), "3 given, and the model takes 2 inputs"));
  EXPECT_TRUE(FailsWith(Load(inputs, {"rihgt=" + a}), "did you mean 'right'?"));
  EXPECT_TRUE(FailsWith(Load(inputs, {"picture=" + a}), "the model has 'left' and 'right'"));
  EXPECT_TRUE(FailsWith(Load(inputs, {"left=" + a, "left=" + b}), "given twice"));
  EXPECT_TRUE(FailsWith(Load(inputs, {folder.PathOf("missing.npy")}), "missing.npy"));
  EXPECT_TRUE(FailsWith(Load({{"table", kResource}}, {}), "input 'table' is a resource tensor"));
}

TEST(Inputs, StringsComeFromLinesOrAnArrayAndNeverFromNumbers) {
  const TensorInfo input = {.type = kString, .shape = {1}, .shape_signature = {-1}};
  EXPECT_THAT(*ValueOf(LoadFile(input, "words.bin", "one two\r\nthree\r\n")).array.strings,
              ElementsAre("one two", "three"));
  EXPECT_THAT(*ValueOf(LoadArray(input, Array::OfStrings({1}, {"four"}))).array.strings, ElementsAre("four"));
  EXPECT_THAT(*ValueOf(Load({input}, {}))[0].array.strings, ElementsAre(""));
  EXPECT_TRUE(FailsWith(LoadArray(input, ArrayOf<float>({1}, {1})), "cannot be converted"));
}

TEST(RawInput, MustHaveExactlyTheInputsSize) {
  const TensorInfo input{.type = kUInt8, .shape = {1, 3}};
  EXPECT_THAT(ValuesOf<uint8_t>(ValueOf(LoadFile(input, "like_a_jpeg.bin", "\xFF\xD8\xFF")).array),
              ElementsAre(255, 216, 255));
  EXPECT_TRUE(FailsWith(LoadFile(input, "x.bin", "abcd"), "4 bytes where [1, 3] uint8 takes 3"));
  EXPECT_TRUE(FailsWith(LoadFile(input, "x.gif", "GIF89a"), "GIF picture"));
  EXPECT_TRUE(FailsWith(LoadFile({.type = kBool}, "x.bin", "\2"), "0 or 1"));
}

TEST(ArrayInput, IsConvertedToTheInputsType) {
  EXPECT_THAT(ValuesOf<float>(ValueOf(LoadScalar(kFloat32, 0.1)).array), ElementsAre(0.1F));
  EXPECT_THAT(ValuesOf<float>(ValueOf(LoadScalar(kFloat32, -HUGE_VAL)).array), ElementsAre(-HUGE_VALF));
  EXPECT_THAT(ValuesOf<float>(ValueOf(LoadScalar<uint8_t>(kFloat32, 200)).array), ElementsAre(200));
  EXPECT_THAT(ValuesOf<int32_t>(ValueOf(LoadScalar<int64_t>(kInt32, INT32_MIN)).array), ElementsAre(INT32_MIN));
  EXPECT_THAT(ValuesOf<int64_t>(ValueOf(LoadScalar<int64_t>(kInt64, INT64_MAX)).array), ElementsAre(INT64_MAX));
  EXPECT_THAT(ValuesOf<bool>(ValueOf(LoadScalar(kBool, 1.0)).array), ElementsAre(true));
  EXPECT_EQ(ValueOf(LoadScalar(kFloat16, 1.5)).array.bytes, ArrayOf<uint16_t>({}, {0x3E00}).bytes);
  EXPECT_EQ(ValueOf(LoadScalar(kBFloat16, 1.499)).array.bytes, ArrayOf<uint16_t>({}, {0x3FC0}).bytes);

  Array complex = ArrayOf<double>({}, {1, 2});
  complex.info.type = kComplex128;
  EXPECT_EQ(ValueOf(LoadArray({.type = kComplex64}, complex)).array.bytes, ArrayOf<float>({}, {1, 2}).bytes);
  EXPECT_TRUE(FailsWith(LoadArray({.type = kFloat32}, complex), "cannot be converted"));
}

TEST(ArrayInput, IsRefusedWhenAValueWouldChange) {
  EXPECT_TRUE(FailsWith(LoadScalar<int64_t>(kInt32, 2147483648), "2147483648, which the input's type, int32"));
  EXPECT_TRUE(FailsWith(LoadScalar(kUInt8, -1), "cannot hold"));
  EXPECT_TRUE(FailsWith(LoadScalar(kBool, 2), "cannot hold"));
  EXPECT_TRUE(FailsWith(LoadScalar(kInt32, 0.5), "cannot hold"));
  EXPECT_TRUE(FailsWith(LoadScalar(kInt32, NAN), "cannot hold"));
  EXPECT_TRUE(FailsWith(LoadScalar(kFloat32, 16777217), "cannot hold"));
  EXPECT_TRUE(FailsWith(LoadScalar(kFloat16, 1e6), "cannot hold"));
  EXPECT_TRUE(FailsWith(LoadScalar<uint64_t>(kInt64, UINT64_MAX), "save the array as int64"));
}

TEST(ArrayInput, FloatsAreQuantizedAndIntegersAreCodes) {
  const TensorInfo input{.type = kInt8, .shape = {4}, .quantization = {{0.5}, {10}}};
  const LoadedInput quantized = ValueOf(LoadArray(input, ArrayOf<float>({4}, {0.2F, -0.3F, 100, -100})));
  EXPECT_THAT(ValuesOf<int8_t>(quantized.array), ElementsAre(10, 9, 127, -128));
  EXPECT_THAT(quantized.description, HasSubstr("quantized to int8 with 2 values clamped"));
  EXPECT_TRUE(FailsWith(LoadArray(input, ArrayOf<float>({4}, {0, NAN, 0, 0})), "element 1 is NaN"));

  const LoadedInput codes = ValueOf(LoadArray(input, ArrayOf<int64_t>({4}, {1, 2, 3, 4})));
  EXPECT_THAT(ValuesOf<int8_t>(codes.array), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(codes.description, HasSubstr("taken as codes"));

  const TensorInfo per_row{.type = kInt8, .shape = {2, 2}, .quantization = {{1, 0.5}, {0, 0}, 0}};
  EXPECT_THAT(ValuesOf<int8_t>(ValueOf(LoadArray(per_row, ArrayOf<float>({2, 2}, {1, 2, 1, 2}))).array),
              ElementsAre(1, 2, 2, 4));
}

TEST(ArrayInput, MayDifferOnlyInOpenDimensions) {
  const TensorInfo input{.shape = {1, 4, 5, 3}, .shape_signature = {-1, 4, 5, 3}};
  EXPECT_THAT(ValueOf(LoadZeros(input, {4, 5, 3})).array.info.shape, ElementsAre(1, 4, 5, 3));
  EXPECT_THAT(ValueOf(LoadZeros(input, {2, 4, 5, 3})).array.info.shape, ElementsAre(2, 4, 5, 3));
  EXPECT_TRUE(FailsWith(LoadZeros(input, {1, 5, 4, 3}), "[1, 5, 4, 3], but the model expects [-1, 4, 5, 3]"));
  EXPECT_TRUE(FailsWith(LoadZeros(input, {60}), "[60]"));
  EXPECT_TRUE(FailsWith(LoadZeros(input, {1, 3, 4, 5}), "looks like NCHW"));
  EXPECT_TRUE(FailsWith(LoadZeros(input, {3, 4, 5}), "transpose(1, 2, 0)"));
  EXPECT_TRUE(FailsWith(LoadZeros({.shape = {1, 3, 4, 5}}, {1, 4, 5, 3}), "the model wants NCHW"));
}

TEST(RandomInput, SuitsEachType) {
  const std::vector<LoadedInput> loaded =
      ValueOf(Load({{"a", kFloat32, {999}}, {"b", kInt64, {999}}, {"c", kInt8, {9999}, {{0.1F}, {5}}}}, {}));
  EXPECT_THAT(ValuesOf<float>(loaded[0].array), Each(testing::AllOf(testing::Ge(0), testing::Lt(1))));
  const std::vector<int64_t> indices = ValuesOf<int64_t>(loaded[1].array);
  EXPECT_THAT(std::set(indices.begin(), indices.end()), ElementsAre(0, 1));
  EXPECT_EQ(std::set(loaded[2].array.bytes.begin(), loaded[2].array.bytes.end()).size(), 256);
  EXPECT_THAT(loaded[2].description, HasSubstr("random data"));
}

TEST(RandomInput, DependsOnlyOnTheSeedAndThePosition) {
  const TensorInfo codes{.type = kUInt8, .shape = {4}, .quantization = {{1}, {0}}};
  const std::vector<LoadedInput> loaded = ValueOf(Load({codes, codes}, {}, 7));
  EXPECT_THAT(ValuesOf<uint8_t>(loaded[0].array), ElementsAre(69, 254, 155, 61));
  EXPECT_NE(loaded[1].array.bytes, loaded[0].array.bytes);
  EXPECT_NE(ValueOf(Load({codes}, {}, 8))[0].array.bytes, loaded[0].array.bytes);
}

}  // namespace
}  // namespace allot::test
