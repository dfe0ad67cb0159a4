#include "core/bytes.h"

#include <algorithm>
#include <cstdlib>

#include "core/error.h"
#include "core/text.h"

namespace allot {

void Buffer::Free::operator()(void* block) const { std::free(block); }

Result<Buffer> Buffer::Allocate(size_t size) {
  // calloc leaves large blocks untouched until they are used, which aligned_alloc and memset would not.
  size_t space = size + kReadableTail + kAlignment;
  Buffer buffer;
  if (space > size) buffer.block_.reset(std::calloc(space, 1));
  ALLOT_REQUIRE(buffer.block_, kOutOfMemory, "out of memory: cannot allocate {}",
                FormatBytes(static_cast<double>(size)));
  void* start = buffer.block_.get();
  buffer.data_ = static_cast<std::byte*>(std::align(kAlignment, size, start, space));
  buffer.size_ = size;
  return buffer;
}

Bytes::Bytes(Buffer buffer) : view_(buffer.data(), buffer.size()) {
  owner_ = std::make_shared<const Buffer>(std::move(buffer));
}

Result<Bytes> Bytes::CopyOf(std::span<const std::byte> bytes) {
  ALLOT_ASSIGN(Buffer copy, Buffer::Allocate(bytes.size()));
  std::ranges::copy(bytes, copy.data());
  return Bytes(std::move(copy));
}

}  // namespace allot
