#include "delegates/opencl/queue.h"

#include <utility>

#include "core/error.h"

namespace allot::opencl {
namespace {

// The drivers of phones start work only when they are flushed, and some stall on long batches.
constexpr int kLaunchesPerFlush = 16;

}  // namespace

Result<Queue> Queue::Create(const Context& context) {
  const Driver& driver = context.driver();
  ALLOT_ASSIGN(auto queue, opencl::Create("create a command queue", driver.clCreateCommandQueue,
                                          driver.clReleaseCommandQueue, context.handle(), context.device().id, 0));
  return Queue(context, std::move(queue));
}

template <typename Function, typename... Arguments>
void Queue::Enqueue(std::string_view action, bool watched, Function function, Arguments... arguments) {
  if (!status_.ok()) return;
  cl_event event = nullptr;
  status_ = Check(function(queue_.get(), arguments..., 0, nullptr, watched ? &event : nullptr), action);
  if (event) last_watched_ = Handle<cl_event>(event, {context_->driver().clReleaseEvent});
}

void Queue::Write(std::span<const std::byte> from, cl_mem to) {
  Enqueue("write a tensor to the device", false, context_->driver().clEnqueueWriteBuffer, to, CL_FALSE, 0, from.size(),
          from.data());
}

void Queue::Read(cl_mem from, std::span<std::byte> to) {
  Enqueue("read a tensor from the device", true, context_->driver().clEnqueueReadBuffer, from, CL_FALSE, 0, to.size(),
          to.data());
}

void Queue::Zero(cl_mem buffer, size_t bytes) {
  static constexpr cl_uchar kZero = 0;
  Enqueue("clear device memory", false, context_->driver().clEnqueueFillBuffer, buffer, &kZero, 1, 0, bytes);
}

void Queue::Launch(cl_kernel kernel, const Range3d& range) {
  Enqueue("launch a kernel", true, context_->driver().clEnqueueNDRangeKernel, kernel, range.axes, nullptr,
          range.items.data(), range.group.data());
  if (status_.ok() && context_->device().is_gpu && ++launches_ % kLaunchesPerFlush == 0) {
    status_ = Check(context_->driver().clFlush(queue_.get()), "start the kernels");
  }
}

Status Queue::Wait() {
  // Also after a failure, since the commands before it still use the host's memory.
  Status status = Check(context_->driver().clFinish(queue_.get()), "run the kernels");
  // clFinish need not tell that a command was aborted, but its event does, and is complete by now.
  if (cl_event event = last_watched_.get(); event && status.ok()) {
    status = Check(context_->driver().clWaitForEvents(1, &event), "run the kernels");
  }
  last_watched_.reset();
  launches_ = 0;
  return status_.ok() ? status : std::exchange(status_, {});
}

}  // namespace allot::opencl
