#include <random>

#include "allot/tools/array.h"
#include "tests/support/arrays.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

std::string Npy(const std::string& header, const std::string& values = "", char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  length[1] = static_cast<char>(header.size() >> 8);
  return "\x93NUMPY"s + version + '\0' + length + header + values;
}

std::string Header(const std::string& type, const std::string& shape, const std::string& fortran_order = "False") {
  return "{'descr': " + type + ", 'fortran_order': " + fortran_order + ", 'shape': " + shape + ", }\n";
}

Result<Array> Decode(const std::string& file) { return DecodeNpy(BytesOf(file)); }

TEST(Npy, ReadsEveryVersionAndByteOrder) {
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_THAT(ValuesOf<int16_t>(ValueOf(Decode(Npy(Header("'<i2'", "(2,)"), "\1\2\3\4", version)))),
                ElementsAre(0x201, 0x403));
    EXPECT_THAT(ValuesOf<int16_t>(ValueOf(Decode(Npy(Header("'>i2'", "(2,)"), "\1\2\3\4", version)))),
                ElementsAre(0x102, 0x304));
  }
}

TEST(Npy, SwapsThePartsOfAComplexNumberSeparately) {
  EXPECT_EQ(ValueOf(Decode(Npy(Header("'>c8'", "()"), "abcdefgh"))).bytes,
            ValueOf(Decode(Npy(Header("'<c8'", "()"), "dcbahgfe"))).bytes);
}

TEST(Npy, ReordersFortranArrays) {
  const Array array = ValueOf(Decode(Npy(Header("'|u1'", "(2, 3, 2)", "True"), "agciekbhdjfl")));
  EXPECT_THAT(array.info.shape, ElementsAre(2, 3, 2));
  EXPECT_EQ(StringOf(array.bytes), "abcdefghijkl");
}

TEST(Npy, ReadsOtherWritersHeaders) {
  const Array array = ValueOf(Decode(Npy(R"({"shape":(1L,2L),"fortran_order":False,"descr":"u1"})", "ab")));
  EXPECT_EQ(ToString(array.info), "[1, 2] uint8");
}

TEST(Npy, MakesBooleansZeroOrOne) {
  EXPECT_EQ(StringOf(ValueOf(Decode(Npy(Header("'|b1'", "(3,)"), "\0\1\xFF"s))).bytes), "\0\1\1"s);
}

TEST(Npy, SaysWhyAFileIsRefused) {
  EXPECT_TRUE(FailsWith(Decode(Npy(Header("'|O'", "(1,)"))), "pickled"));
  EXPECT_TRUE(FailsWith(Decode(Npy(Header("[('x', '<f4')]", "(1,)"))), "structured"));
  EXPECT_TRUE(FailsWith(Decode(Npy(Header("'<M8'", "(1,)"))), "'<M8'"));
  EXPECT_TRUE(FailsWith(Decode(Npy(Header("'<f4'", "(2,)"), "1234")), "takes 8 bytes, and only 4"));
  EXPECT_TRUE(FailsWith(Decode(Npy(Header("'<f4'", "(4294967296, 4294967296)"))), "too large"));
  EXPECT_TRUE(FailsWith(Decode(Npy(Header("'<f4'", "(4294967296, 4294967296, 0)"))), "too large"));
  EXPECT_TRUE(FailsWith(Decode(Npy(Header("'<f4'", "(99999999999999999999,)"))), "a size from 0"));
  EXPECT_TRUE(FailsWith(Decode(Npy(Header("'<f4'", "(-1,)"))), "a size from 0"));
  EXPECT_TRUE(FailsWith(Decode(Npy("{'descr': '<f4'}")), "the keys"));
  EXPECT_TRUE(FailsWith(Decode(Npy(Header("'<f4'", "()"), "1234", 4)), "version 4"));
  EXPECT_TRUE(FailsWith(Decode("PK\3\4"), ".npz"));
}

TEST(Npy, WritesWhatNumPyWrites) {
  std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  EXPECT_EQ(StringOf(ValueOf(EncodeNpy(ArrayOf<uint8_t>({2}, {'a', 'b'}).view()))), Npy(header + "\n", "ab"));
}

TEST(Npy, WritesBFloat16AsFloat32AndRefusesHandles) {
  Array array = ArrayOf<uint16_t>({2}, {0x3FC0, 0xC000});
  array.info.type = DataType::kBFloat16;
  EXPECT_THAT(ValuesOf<float>(ValueOf(DecodeNpy(ValueOf(EncodeNpy(array.view()))))), ElementsAre(1.5F, -2.0F));
  array.info = {.type = DataType::kResource};
  EXPECT_TRUE(FailsWith(EncodeNpy(array.view()), "resource"));
}

TEST(Npy, ReadsAndWritesStrings) {
  const auto strings_of = [](const Array& array) { return *array.strings; };
  EXPECT_THAT(strings_of(ValueOf(Decode(Npy(Header("'|S2'", "(2, 2)", "True"), "abc\0\0\0de"s)))),
              ElementsAre("ab", "", "c", "de"));
  EXPECT_THAT(strings_of(ValueOf(Decode(Npy(Header("'<U2'", "(1,)"), "\xE9\0\0\0\x2B\x73\0\0"s)))), ElementsAre("é猫"));
  const Array written = Array::OfStrings({3}, {"one", "", "three"});
  const Array read = ValueOf(DecodeNpy(ValueOf(EncodeNpy(written.view()))));
  EXPECT_THAT(read.view().values<std::string_view>(), ElementsAre("one", "", "three"));
}

TEST(Npy, RandomArraysSurviveARoundTripButNotTruncation) {
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    Array array{.info = {.type = static_cast<DataType>(round % static_cast<int>(DataType::kString))}};
    if (array.info.type == DataType::kBFloat16) continue;
    for (size_t rank = random() % 5; rank > 0; --rank) array.info.shape.push_back(random() % 4);
    array.bytes.resize(array.info.byte_size());
    for (std::byte& byte : array.bytes) byte = static_cast<std::byte>(random() % 2);

    const std::vector<std::byte> file = ValueOf(EncodeNpy(array.view()));
    const Array decoded = ValueOf(DecodeNpy(file));
    ASSERT_EQ(ToString(decoded.info), ToString(array.info));
    ASSERT_EQ(decoded.bytes, array.bytes);
    for (size_t length = 6; length < file.size(); ++length) {
      ASSERT_TRUE(FailsWith(DecodeNpy(std::span(file).first(length)), "truncated"));
    }
  }
}

TEST(Npy, ADamagedHeaderIsRefusedOrDescribesItsValues) {
  const std::string intact = Npy(Header("'>i2'", "(2, 3)", "True"), "abcdefghijkl");
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    std::string file = intact;
    file[random() % file.size()] = intact[random() % intact.size()];
    if (const Result<Array> array = Decode(file); array.ok()) {
      ASSERT_EQ(array->bytes.size(), array->info.byte_size());
    }
  }
}

}  // namespace
}  // namespace allot::test
