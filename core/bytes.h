// Owned and shared memory.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "allot/status.h"

namespace allot {

inline constexpr size_t kAlignment = 64;
// Kernels read whole vectors, and so less than this far past the end of a tensor.
inline constexpr size_t kReadableTail = 64;

constexpr size_t AlignUp(size_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

// Zeroed memory, aligned to kAlignment and followed by kReadableTail bytes.
class Buffer {
 public:
  Buffer() = default;
  static Result<Buffer> Allocate(size_t size);

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  template <typename T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(data_), size_ / sizeof(T)};
  }

 private:
  struct Free {
    void operator()(void* block) const;
  };
  std::unique_ptr<void, Free> block_;
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

// Read-only bytes that keep their owner alive, be it a mapped file or a Buffer.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::shared_ptr<const void> owner, std::span<const std::byte> view) : owner_(std::move(owner)), view_(view) {}
  explicit Bytes(Buffer buffer);
  // `evict` takes pages out of the process's memory until they are next read.
  using Evictor = void (*)(std::span<const std::byte>);
  Bytes(std::shared_ptr<const void> mapping, std::span<const std::byte> view, Evictor evict)
      : owner_(std::move(mapping)), view_(view), evict_(evict) {}
  // A copy in a Buffer, and so aligned and with a readable tail.
  static Result<Bytes> CopyOf(std::span<const std::byte> bytes);

  const std::byte* data() const { return view_.data(); }
  size_t size() const { return view_.size(); }
  std::span<const std::byte> span() const { return view_; }
  template <typename T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data()), size() / sizeof(T)};
  }
  // `part` must lie within these bytes.
  Bytes Share(std::span<const std::byte> part) const { return {owner_, part, evict_}; }
  // Says that these bytes will not be read for a long time. If they are a mapped file's, they then take no memory.
  void Evict() const {
    if (evict_) evict_(view_);
  }

 private:
  std::shared_ptr<const void> owner_;
  std::span<const std::byte> view_;
  Evictor evict_ = nullptr;
};

}  // namespace allot
