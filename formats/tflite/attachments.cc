#include "formats/tflite/attachments.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace allot::tflite {
namespace {

template <typename T>
size_t Load(std::span<const std::byte> bytes, size_t position) {
  T value;
  std::memcpy(&value, &bytes[position], sizeof(value));
  return value;
}

struct Directory {
  std::vector<size_t> offset_fields;  // Where each offset is stored. None if the bytes end in no archive.
  size_t first_offset = 0;            // The least of those offsets.
  size_t archive_size = 0;
};

// An archive is its files, a directory with an entry for each, and a closing record.
Directory ReadDirectory(std::span<const std::byte> bytes) {
  constexpr size_t kClosingSize = 22;
  constexpr size_t kEntrySize = 46;
  if (bytes.size() < kClosingSize) return {};
  const size_t closing = bytes.size() - kClosingSize;
  const size_t size = Load<uint32_t>(bytes, closing + 12);
  if (Load<uint32_t>(bytes, closing) != 0x06054b50 || size > closing) return {};

  const size_t own_offset = Load<uint32_t>(bytes, closing + 16);
  Directory directory = {{closing + 16}, own_offset};
  for (size_t entry = closing - size; entry < closing;) {
    if (closing - entry < kEntrySize || Load<uint32_t>(bytes, entry) != 0x02014b50) return {};
    directory.first_offset =
        std::min(directory.first_offset, Load<uint32_t>(bytes, directory.offset_fields.emplace_back(entry + 42)));
    // A name, an extra field and a comment follow.
    entry += kEntrySize + Load<uint16_t>(bytes, entry + 28) + Load<uint16_t>(bytes, entry + 30) +
             Load<uint16_t>(bytes, entry + 32);
  }
  directory.archive_size = own_offset - directory.first_offset + size + kClosingSize;
  return directory.archive_size <= bytes.size() ? directory : Directory();
}

}  // namespace

Bytes FindAttachments(const Bytes& file) {
  return file.Share(file.span().last(ReadDirectory(file.span()).archive_size));
}

void RelocateAttachments(std::span<std::byte> archive, size_t position) {
  const Directory directory = ReadDirectory(archive);
  for (const size_t field : directory.offset_fields) {
    const auto offset = static_cast<uint32_t>(Load<uint32_t>(archive, field) - directory.first_offset + position);
    std::memcpy(&archive[field], &offset, sizeof(offset));
  }
}

}  // namespace allot::tflite
