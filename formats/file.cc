#include "formats/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <vector>

#include "core/error.h"
#include "core/text.h"

namespace allot {
namespace {

// Keeps an endless stream, such as /dev/zero, from taking all memory.
constexpr size_t kMaxStreamBytes = size_t{1} << 30;

Error SystemError(int code) { return {ErrorCode::kIo, std::generic_category().message(code)}; }

Result<Bytes> ReadToEnd(int descriptor) {
  constexpr size_t kChunk = 1 << 16;
  std::vector<std::byte> contents;
  for (size_t size = 0;;) {
    ALLOT_REQUIRE(size <= kMaxStreamBytes, kOutOfMemory, "it is a stream of more than {}; save it to a file",
                  FormatBytes(kMaxStreamBytes));
    contents.resize(size + kChunk);
    const ssize_t count = read(descriptor, contents.data() + size, kChunk);
    if (count == 0) return Bytes::CopyOf(std::span(contents).first(size));
    if (count < 0 && errno != EINTR) return SystemError(errno);
    if (count > 0) size += count;
  }
}

// The system still has them in its cache of files.
void DropWholePages(std::span<const std::byte> bytes) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  void* start = const_cast<std::byte*>(bytes.data());
  if (size_t size = bytes.size(); std::align(page, page, start, size))
    madvise(start, size / page * page, MADV_DONTNEED);
}

Result<Bytes> Map(int descriptor, size_t offset, size_t size) {
  const size_t lead = offset % sysconf(_SC_PAGESIZE);
  void* start = mmap(nullptr, lead + size, PROT_READ, MAP_PRIVATE, descriptor, static_cast<off_t>(offset - lead));
  if (start == MAP_FAILED) return SystemError(errno);
  return Bytes(std::shared_ptr<void>(start, [length = lead + size](void* mapping) { munmap(mapping, length); }),
               {static_cast<const std::byte*>(start) + lead, size}, DropWholePages);
}

Result<Bytes> MapOrRead(int descriptor) {
  struct stat facts{};
  if (fstat(descriptor, &facts) != 0) return SystemError(errno);
  ALLOT_REQUIRE(!S_ISDIR(facts.st_mode), kIo, "it is a folder, not a file");
  if (!S_ISREG(facts.st_mode) || facts.st_size == 0) return ReadToEnd(descriptor);

  return Map(descriptor, 0, facts.st_size);
}

}  // namespace

Result<Bytes> MapPart(int descriptor, size_t offset, size_t size) {
  struct stat facts{};
  if (fstat(descriptor, &facts) != 0)
    return Within(fmt::format("cannot read descriptor {}", descriptor), SystemError(errno));
  const auto whole = static_cast<size_t>(facts.st_size);
  ALLOT_REQUIRE(size > 0 && offset <= whole && size <= whole - offset, kIo,
                "cannot read {} bytes from {} on: the file has {}", size, offset, whole);
  return Map(descriptor, offset, size);
}

Result<Bytes> MapFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  Result<Bytes> bytes = descriptor < 0 ? SystemError(errno) : MapOrRead(descriptor);
  if (descriptor >= 0) close(descriptor);
  if (!bytes.ok()) return Within(fmt::format("cannot read '{}'", path), bytes.error());
  return bytes;
}

}  // namespace allot
