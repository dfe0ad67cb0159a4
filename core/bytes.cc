#include "core/bytes.h"

#include <algorithm>
#include <cstdlib>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "core/error.h"
#include "core/text.h"

namespace allot {
namespace {

// One of these takes less to fault in and to look up than 512 small pages.
constexpr size_t kHugePage = size_t{2} << 20;

}  // namespace

void Buffer::Free::operator()(void* block) const { std::free(block); }

Result<Buffer> Buffer::Allocate(size_t size) {
  // calloc leaves large blocks untouched until they are used, which aligned_alloc and memset would not.
  const size_t alignment = size >= kHugePage ? kHugePage : kAlignment;
  size_t space = size + kReadableTail + alignment;
  Buffer buffer;
  if (space > size) buffer.block_.reset(std::calloc(space, 1));
  ALLOT_REQUIRE(buffer.block_, kOutOfMemory, "out of memory: cannot allocate {}",
                FormatBytes(static_cast<double>(size)));
  void* start = buffer.block_.get();
  buffer.data_ = static_cast<std::byte*>(std::align(alignment, size, start, space));
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePage) madvise(buffer.data_, size / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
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
