// For an app that keeps a model's inputs or outputs on the GPU. docs/opencl.md has an example.
#pragma once

#include <memory>
#include <span>

#include "allot/options.h"
#include "allot/session.h"
#include "allot/status.h"

namespace allot {

namespace opencl {
class Context;
}

// The OpenCL context that this process's sessions share on one device. Copies keep it open.
class OpenClContext {
 public:
  // On the device that `options.gpu_device` names, or the first GPU, or failing that the first device.
  static Result<OpenClContext> Open(const Options& options = {});

  void* context() const;  // A cl_context.
  void* device() const;   // A cl_device_id.

  // Session::Run, with buffers of this context in place of the session's own tensors. Each list is empty, or has a
  // cl_mem or a null for every tensor. A buffer holds its tensor from its start, row-major, and no output may overlap
  // another buffer. The app's own commands on them must have finished, and the outputs are complete on return. A tensor
  // with such a buffer must not also have one from Session::BindInput or BindOutput.
  //
  // Nothing is copied when the whole model is one segment on this device. Otherwise the tensors go through the host.
  Status Run(Session& session, std::span<void* const> inputs, std::span<void* const> outputs) const;

 private:
  explicit OpenClContext(std::shared_ptr<opencl::Context> context) : context_(std::move(context)) {}

  std::shared_ptr<opencl::Context> context_;
};

}  // namespace allot
