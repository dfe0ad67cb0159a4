// Where a segment's tensors are on the device.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "delegates/opencl/launch.h"
#include "delegates/opencl/queue.h"
#include "delegates/opencl/schedule.h"

namespace allot::opencl {

// An input or an output of a segment, and the buffer that kernels find it in.
class Port {
 public:
  Port(size_t bytes, bool is_output) : bytes_(bytes), is_output_(is_output) {}

  // Takes the buffer that the app lent for the tensor at `host`, or else that memory itself if the device shares it, or
  // else a buffer of its own. Returns whether that is another one than before.
  Result<bool> Attach(Context& context, std::byte* host);

  cl_mem buffer() const { return lent_ ? lent_ : own_.get(); }
  size_t bytes() const { return bytes_; }
  // On shared memory a transfer copies nothing, but is still how OpenCL hands that memory over.
  bool needs_transfer() const { return !lent_; }

 private:
  size_t bytes_;
  bool is_output_;
  Handle<cl_mem> own_;
  std::byte* wrapped_ = nullptr;
  cl_mem lent_ = nullptr;
};

// The inner tensors are parts of an arena, and share it by lifetime.
class DeviceMemory {
 public:
  static Result<DeviceMemory> Create(Context& context, const Schedule& schedule);

  // The segment's inputs, then its outputs.
  std::span<Port> ports() { return ports_; }
  // Null if the tensor is neither.
  const Port* PortOf(int tensor) const;

  // Uploads a constant at its first use.
  Result<cl_mem> BufferOf(const Context& context, const Graph& graph, int tensor);
  Result<cl_mem> BufferOf(const Context& context, const Scratch& scratch);

  // So that kernels can be timed before there is an input.
  void Zero(Queue& queue) const;

 private:
  struct Allocation {
    Handle<cl_mem> buffer;
    size_t bytes = 0;
  };

  // Places those of `blocks` that fit one buffer, and empties them.
  Status AddArena(const Context& context, std::span<Block> blocks);

  std::vector<int> owners_;
  std::vector<Port> ports_;
  std::map<int, size_t> port_indices_;  // By tensor.
  std::vector<Allocation> arenas_;
  std::map<int, Handle<cl_mem>> tensors_;
  // By slot, each larger than the one before, which earlier steps still use.
  std::map<int, std::vector<Allocation>> scratch_;
};

}  // namespace allot::opencl
