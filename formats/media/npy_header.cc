#include "formats/media/npy_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/error.h"

namespace allot {
namespace {

constexpr size_t kMaxRank = 64;  // As in NumPy.

struct TypeCode {
  DataType type;
  std::string_view code;
};

constexpr TypeCode kTypeCodes[] = {
    {DataType::kBool, "b1"},      {DataType::kInt8, "i1"},        {DataType::kInt16, "i2"},
    {DataType::kInt32, "i4"},     {DataType::kInt64, "i8"},       {DataType::kUInt8, "u1"},
    {DataType::kUInt16, "u2"},    {DataType::kUInt32, "u4"},      {DataType::kUInt64, "u8"},
    {DataType::kFloat16, "f2"},   {DataType::kFloat32, "f4"},     {DataType::kFloat64, "f8"},
    {DataType::kComplex64, "c8"}, {DataType::kComplex128, "c16"},
};

Error Malformed(std::string_view expected) {
  return MakeError(ErrorCode::kInvalidInput, "the .npy header is damaged: expected {}", expected);
}

// Takes Python literals off the front of a text.
class LiteralReader {
 public:
  explicit LiteralReader(std::string_view text) : rest_(text) {}

  bool Take(std::string_view token) {
    SkipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  Result<std::string_view> String() {
    for (const std::string_view quote : {"'", "\""}) {
      if (!Take(quote)) continue;
      const std::string_view contents = rest_.substr(0, rest_.find(quote));
      rest_.remove_prefix(contents.size());
      if (Take(quote)) return contents;
    }
    return Malformed("a string");
  }

  Result<bool> Bool() {
    if (Take("True")) return true;
    if (Take("False")) return false;
    return Malformed("True or False");
  }

  Result<Shape> Sizes() {
    if (!Take("(")) return Malformed("a shape");
    Shape sizes;
    while (!Take(")")) {
      if (sizes.size() == kMaxRank) return Malformed("at most 64 dimensions");
      ALLOT_ASSIGN(sizes.emplace_back(), Size());
      if (Take(")")) break;
      if (!Take(",")) return Malformed("a comma in the shape");
    }
    return sizes;
  }

 private:
  void SkipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  Result<int64_t> Size() {
    SkipSpace();
    int64_t size = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
    if (error != std::errc() || size < 0) return Malformed("a size from 0 to 2^63 - 1 in the shape");
    rest_.remove_prefix(end - rest_.data());
    Take("L");  // Python 2 marks long integers.
    return size;
  }

  std::string_view rest_;
};

// Reads the value of 'descr', such as '<f4', into a header that has no shape yet.
Result<NpyHeader> ReadElementType(LiteralReader& reader) {
  ALLOT_REQUIRE(!reader.Take("["), kInvalidInput, "the array has a structured type; save one of its fields");
  ALLOT_ASSIGN(const std::string_view description, reader.String());
  const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
  ALLOT_REQUIRE(!code.starts_with('O'), kInvalidInput,
                "the array holds pickled Python objects, which are never loaded; save it with a numeric type");
  NpyHeader header;
  if (code.starts_with('S') || code.starts_with('U')) {
    uint32_t width = 0;
    std::from_chars(code.data() + 1, code.data() + code.size(), width);
    if (width == 0) return Malformed("a width for the strings");
    header = {
        .type = DataType::kString, .element_size = size_t{width} * (code[0] == 'U' ? 4 : 1), .utf32 = code[0] == 'U'};
  } else {
    const auto* known = std::ranges::find(kTypeCodes, code, &TypeCode::code);
    ALLOT_REQUIRE(known != std::end(kTypeCodes), kInvalidInput,
                  "the array's type, '{}', is not a boolean, an integer, a string, or a float of at most 64 bits",
                  description);
    header = {.type = known->type, .element_size = ElementSize(known->type)};
  }
  if (description.starts_with('<')) header.byte_order = std::endian::little;
  if (description.starts_with('>')) header.byte_order = std::endian::big;
  return header;
}

}  // namespace

Result<NpyHeader> ParseNpyHeader(std::string_view text) {
  std::optional<NpyHeader> header;
  std::optional<bool> fortran_order;
  std::optional<Shape> shape;

  LiteralReader reader(text);
  if (!reader.Take("{")) return Malformed("a dictionary");
  while (!reader.Take("}")) {
    ALLOT_ASSIGN(const std::string_view key, reader.String());
    if (!reader.Take(":")) return Malformed("a colon");
    if (key == "descr") {
      ALLOT_ASSIGN(header, ReadElementType(reader));
    } else if (key == "fortran_order") {
      ALLOT_ASSIGN(fortran_order, reader.Bool());
    } else if (key == "shape") {
      ALLOT_ASSIGN(shape, reader.Sizes());
    } else {
      return Malformed("no keys but descr, fortran_order and shape");
    }
    reader.Take(",");
  }
  if (!header || !fortran_order || !shape) return Malformed("the keys descr, fortran_order and shape");
  header->fortran_order = *fortran_order;
  header->shape = *std::move(shape);
  return *std::move(header);
}

Result<std::string> FormatNpyHeader(const TensorInfo& tensor, size_t element_size) {
  const bool strings = tensor.type == DataType::kString;
  const auto* known = std::ranges::find(kTypeCodes, tensor.type, &TypeCode::type);
  ALLOT_REQUIRE(strings || known != std::end(kTypeCodes), kUnsupported, "a {} tensor cannot be written as .npy",
                Name(tensor.type));
  ALLOT_REQUIRE(tensor.shape.size() <= kMaxRank, kUnsupported, "a .npy file has at most {} dimensions", kMaxRank);
  constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';
  return fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                     strings || element_size == 1 ? '|' : kNativeOrder,
                     strings ? fmt::format("S{}", element_size) : std::string(known->code),
                     fmt::join(tensor.shape, ", "), tensor.rank() == 1 ? "," : "");
}

}  // namespace allot
