// A Launch that is ready to be enqueued: its kernel is built, its tables are uploaded and its arguments are set.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "delegates/opencl/memory.h"

namespace allot::opencl {

// What commands are made in.
struct Workshop {
  Context& context;
  const DiskCache& cache;
  const Graph& graph;
  DeviceMemory& memory;
};

class Command {
 public:
  static Result<Command> Create(const Workshop& workshop, const Launch& launch);

  // For when ports have other buffers.
  Status Reconnect() const;
  void Enqueue(Queue& queue);
  // Once the queue has finished: the kInvalidInput error of its Fault, if the kernel set that.
  Status CheckFault() const;

 private:
  struct Flag {
    std::string message;
    cl_mem buffer;
    cl_int value = 0;
  };

  Command(const Driver& driver, Handle<cl_kernel> kernel) : driver_(&driver), kernel_(std::move(kernel)) {}

  Status Set(cl_uint position, size_t size, const void* value) const;
  Status Set(cl_uint position, cl_mem buffer) const;
  Status Bind(const Workshop& workshop, cl_uint position, const Argument& argument);
  Result<cl_mem> BufferOf(const Workshop& workshop, const Argument& argument);

  const Driver* driver_;
  Handle<cl_kernel> kernel_;
  Range3d range_;
  std::vector<Handle<cl_mem>> buffers_;  // Those that only it uses.
  std::vector<std::pair<cl_uint, const Port*>> ports_;
  std::optional<Flag> fault_;
};
using Commands = std::vector<Command>;

}  // namespace allot::opencl
