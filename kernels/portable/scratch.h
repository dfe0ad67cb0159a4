#pragma once

#include <span>

#include "core/kernel.h"

namespace allot::kernels {

// An array in a kernel's scratch memory.
template <typename T>
struct ScratchArray {
  size_t offset;
  size_t count;

  std::span<T> in(const Buffers& buffers) const { return {reinterpret_cast<T*>(buffers.scratch + offset), count}; }
};

// Shares out scratch memory while a kernel is prepared.
class ScratchPlan {
 public:
  template <typename T>
  ScratchArray<T> Reserve(size_t count) {
    return {std::exchange(bytes_, bytes_ + AlignUp(count * sizeof(T))), count};
  }
  size_t bytes() const { return bytes_; }

 private:
  size_t bytes_ = 0;
};

}  // namespace allot::kernels
