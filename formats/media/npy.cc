// A .npy file is a magic string, two bytes of version, the length of a header, that header, and the values.

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "allot/tools/array.h"
#include "core/error.h"
#include "core/guard.h"
#include "formats/media/file_kind.h"
#include "formats/media/npy_header.h"
#include "formats/media/strings.h"

namespace allot {
namespace {

constexpr size_t kLengthOffset = kNpyMagic.size() + 2;

struct Sections {
  std::string_view header;
  std::span<const std::byte> values;
};

Result<Sections> Split(std::span<const std::byte> file) {
  ALLOT_REQUIRE(KindOf(file) == FileKind::kNpy, kInvalidInput, "it is not a .npy file{}", ForeignFormatHint(file));
  const Error truncated{ErrorCode::kInvalidInput, "the .npy file is truncated: it ends within its header"};
  if (file.size() < kLengthOffset) return truncated;
  const int version = std::to_integer<int>(file[kNpyMagic.size()]);
  ALLOT_REQUIRE(version >= 1 && version <= 3, kInvalidInput, "version {} of the .npy format is unknown", version);

  const size_t start = kLengthOffset + (version == 1 ? 2 : 4);
  if (file.size() < start) return truncated;
  size_t length = 0;
  for (size_t i = start; i-- > kLengthOffset;) length = length << 8 | std::to_integer<size_t>(file[i]);
  if (file.size() - start < length) return truncated;
  return Sections{AsChars(file.subspan(start, length)), file.subspan(start + length)};
}

// An empty dimension does not excuse the others, whose product is computed on the way.
bool SizeOverflows(const NpyHeader& header) {
  int64_t room = std::numeric_limits<ptrdiff_t>::max() / static_cast<int64_t>(header.element_size);
  for (const int64_t size : header.shape) room /= std::max<int64_t>(size, 1);
  return room == 0;
}

std::vector<std::byte> ToRowMajor(std::span<const std::byte> column_major, const TensorInfo& tensor,
                                  size_t element_size) {
  std::vector<size_t> strides;
  for (size_t stride = element_size; const int64_t size : tensor.shape) {
    strides.push_back(stride);
    stride *= size;
  }

  std::vector<std::byte> row_major(column_major.size());
  Shape index(tensor.shape.size());
  for (size_t to = 0, from = 0; to < row_major.size(); to += element_size) {
    std::memcpy(&row_major[to], &column_major[from], element_size);
    for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
      from += strides[axis];
      if (++index[axis] < tensor.shape[axis]) break;
      from -= strides[axis] * tensor.shape[axis];
      index[axis] = 0;
    }
  }
  return row_major;
}

void SwapByteOrder(Array& array) {
  const bool complex = array.info.type == DataType::kComplex64 || array.info.type == DataType::kComplex128;
  const size_t width = ElementSize(array.info.type) / (complex ? 2 : 1);
  for (auto number = array.bytes.begin(); number != array.bytes.end(); number += width) {
    std::reverse(number, number + width);
  }
}

Array WidenBFloat16(TensorView tensor) {
  Array wide{.info = {.type = DataType::kFloat32, .shape = tensor.info().shape}};
  wide.bytes.resize(wide.info.byte_size());
  constexpr size_t kHighHalf = std::endian::native == std::endian::little ? 2 : 0;
  const std::span<const std::byte> narrow = tensor.bytes();
  for (size_t i = 0; i < narrow.size(); i += 2) std::memcpy(&wide.bytes[2 * i + kHighHalf], &narrow[i], 2);
  return wide;
}

}  // namespace

Result<Array> DecodeNpy(std::span<const std::byte> file) {
  return Guarded([&]() -> Result<Array> {
    ALLOT_ASSIGN(const Sections sections, Split(file));
    ALLOT_ASSIGN(const NpyHeader header, ParseNpyHeader(sections.header));
    Array array{.info = {.type = header.type, .shape = header.shape}};
    ALLOT_REQUIRE(!SizeOverflows(header), kInvalidInput, "the array's shape, {}, is too large", ToString(header.shape));
    const size_t byte_size = array.info.element_count() * header.element_size;
    ALLOT_REQUIRE(sections.values.size() >= byte_size, kInvalidInput,
                  "the .npy file is truncated: {} takes {} bytes, and only {} are there", ToString(array.info),
                  byte_size, sections.values.size());

    // More arrays may follow, and NumPy too reads only the first.
    const std::span<const std::byte> values = sections.values.first(byte_size);
    array.bytes = header.fortran_order ? ToRowMajor(values, array.info, header.element_size)
                                       : std::vector(values.begin(), values.end());
    if (header.type == DataType::kString) return DecodeNpyStrings(header, array.bytes);
    if (header.byte_order != std::endian::native) SwapByteOrder(array);
    if (header.type == DataType::kBool) {
      // NumPy takes any other byte for true, while a C++ bool must be 0 or 1.
      for (std::byte& value : array.bytes) value = std::min(value, std::byte{1});
    }
    return array;
  });
}

Result<std::vector<std::byte>> EncodeNpy(TensorView tensor) {
  return Guarded([&]() -> Result<std::vector<std::byte>> {
    if (tensor.info().type == DataType::kBFloat16) return EncodeNpy(WidenBFloat16(tensor).view());

    // The format wants the header to end in a newline, and the values to start at a multiple of 64.
    constexpr size_t kHeaderOffset = kLengthOffset + 2;
    const bool strings = tensor.info().type == DataType::kString;
    const auto [width, padded] = PadStrings(tensor.values<std::string_view>());
    const std::span<const std::byte> elements = strings ? padded : tensor.bytes();
    ALLOT_ASSIGN(std::string header, FormatNpyHeader(tensor.info(), strings ? width : ElementSize(tensor.info().type)));
    header.append(63 - (kHeaderOffset + header.size()) % 64, ' ').push_back('\n');
    const std::string version_and_length{1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
    const std::string front = std::string(kNpyMagic) + version_and_length + header;

    std::vector<std::byte> file(front.size() + elements.size());
    const auto values = std::ranges::copy(std::as_bytes(std::span(front)), file.begin()).out;
    std::ranges::copy(elements, values);
    return file;
  });
}

}  // namespace allot
