#pragma once

#include <array>
#include <span>

#include "delegates/opencl/context.h"

namespace allot::opencl {

// The sizes of a launch, rounded up to whole groups.
struct Range3d {
  cl_uint axes = 1;
  std::array<size_t, 3> items = {1, 1, 1};
  std::array<size_t, 3> group = {1, 1, 1};
};

// Runs commands in order, and in the background. After one has failed it drops the others, and Wait tells.
class Queue {
 public:
  // `context` must outlive it.
  static Result<Queue> Create(const Context& context);

  // The host's memory is in use until Wait returns.
  void Write(std::span<const std::byte> from, cl_mem to);
  void Read(cl_mem from, std::span<std::byte> to);
  void Zero(cl_mem buffer, size_t bytes);
  void Launch(cl_kernel kernel, const Range3d& range);

  Status Wait();

 private:
  Queue(const Context& context, Handle<cl_command_queue> queue) : context_(&context), queue_(std::move(queue)) {}

  template <typename Function, typename... Arguments>
  void Enqueue(std::string_view action, bool watched, Function function, Arguments... arguments);

  const Context* context_;
  Handle<cl_command_queue> queue_;
  Status status_;
  Handle<cl_event> last_watched_;
  int launches_ = 0;
};

}  // namespace allot::opencl
