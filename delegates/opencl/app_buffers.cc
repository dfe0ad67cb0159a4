#include "allot/opencl.h"

#include <algorithm>

#include "core/error.h"
#include "core/guard.h"
#include "delegates/opencl/queue.h"

namespace allot {
namespace {

using opencl::Loan;

Status CheckBuffer(const opencl::Context& context, cl_mem buffer, const TensorInfo& tensor) {
  const auto query = [&]<typename T>(cl_mem_info property, T* value) {
    return context.driver().clGetMemObjectInfo(buffer, property, sizeof(T), static_cast<void*>(value), nullptr) ==
           CL_SUCCESS;
  };
  cl_context owner = nullptr;
  size_t bytes = 0;
  ALLOT_REQUIRE(query(CL_MEM_CONTEXT, &owner) && query(CL_MEM_SIZE, &bytes) && owner == context.handle(),
                kInvalidArgument, "the buffer for '{}' does not belong to this OpenCL context", tensor.name);
  ALLOT_REQUIRE(bytes >= tensor.byte_size(), kInvalidArgument, "the buffer for '{}' has {} bytes, but {} takes {}",
                tensor.name, bytes, ToString(tensor), tensor.byte_size());
  // A later kernel may read an output, and a graph may give an input back as one.
  cl_mem_flags flags = 0;
  ALLOT_REQUIRE(query(CL_MEM_FLAGS, &flags) && (flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) == 0, kInvalidArgument,
                "the buffer for '{}' must be CL_MEM_READ_WRITE", tensor.name);
  return {};
}

// Pairs the buffers that are there with their tensors.
template <typename ViewOf>
Result<std::vector<Loan>> Pair(const opencl::Context& context, std::span<void* const> buffers, ViewOf view_of) {
  std::vector<Loan> loans;
  for (size_t i = 0; i < buffers.size(); ++i) {
    const TensorView view = view_of(i);
    if (!buffers[i] || view.bytes().empty()) continue;
    ALLOT_REQUIRE(view.info().type != DataType::kString, kInvalidArgument, "'{}' holds strings, which a buffer cannot",
                  view.info().name);
    ALLOT_TRY(CheckBuffer(context, static_cast<cl_mem>(buffers[i]), view.info()));
    loans.push_back({view.bytes(), static_cast<cl_mem>(buffers[i])});
  }
  return loans;
}

bool IsOneSegmentOnOpenCl(const Plan& plan) {
  return plan.segments.size() == 1 && plan.segments[0].delegate == "opencl";
}

// An output may be an input, or another output, under a second name.
bool HasTwins(const Session& session, std::span<const Loan> inputs) {
  std::vector<const std::byte*> places;
  for (const Loan& input : inputs) places.push_back(input.tensor.data());
  for (size_t i = 0; i < session.output_count(); ++i) places.push_back(session.output(i).bytes().data());
  std::ranges::sort(places);
  return std::ranges::adjacent_find(places) != places.end();
}

class BufferRun {
 public:
  BufferRun(std::shared_ptr<opencl::Context> context, Session& session, std::span<void* const> outputs)
      : context_(std::move(context)), session_(session), outputs_(outputs) {}

  // None if it turns out that the segment could not use the buffers, because its device failed or is another one.
  std::optional<Status> InPlace(std::vector<Loan> loans) {
    const Result<std::vector<Loan>> outputs = PairOutputs();
    if (!outputs.ok()) return outputs.status();
    loans.insert(loans.end(), outputs->begin(), outputs->end());
    context_->loans().Offer(loans);
    const Status status = session_.Run();
    context_->loans().Withdraw(loans);
    if (!status.ok() && status.error().code == ErrorCode::kCancelled) return status;
    if (!IsOneSegmentOnOpenCl(session_.plan()) || !std::ranges::all_of(loans, &Loan::taken)) return {};
    return status;
  }

  Status ThroughHost(std::span<const Loan> inputs) {
    ALLOT_ASSIGN(opencl::Queue queue, opencl::Queue::Create(*context_));
    for (const Loan& input : inputs)
      queue.Read(input.buffer, {const_cast<std::byte*>(input.tensor.data()), input.tensor.size()});
    ALLOT_TRY(queue.Wait());
    ALLOT_TRY(session_.Run());
    ALLOT_ASSIGN(const std::vector<Loan> outputs, PairOutputs());  // Only now are all their shapes known.
    for (const Loan& output : outputs) queue.Write(output.tensor, output.buffer);
    return queue.Wait();
  }

 private:
  Result<std::vector<Loan>> PairOutputs() const {
    return Pair(*context_, outputs_, [&](size_t i) { return session_.output(i); });
  }

  std::shared_ptr<opencl::Context> context_;
  Session& session_;
  std::span<void* const> outputs_;
};

}  // namespace

Result<OpenClContext> OpenClContext::Open(const Options& options) {
  return Guarded([&]() -> Result<OpenClContext> {
    ALLOT_ASSIGN(auto context, opencl::Context::Open({.any_device = true, .name = options.gpu_device}));
    return OpenClContext(std::move(context));
  });
}

void* OpenClContext::context() const { return context_->handle(); }

void* OpenClContext::device() const { return context_->device().id; }

Status OpenClContext::Run(Session& session, std::span<void* const> inputs, std::span<void* const> outputs) const {
  return Guarded([&]() -> Status {
    ALLOT_REQUIRE(inputs.empty() || inputs.size() == session.input_count(), kInvalidArgument,
                  "there are {} input buffers for {} inputs", inputs.size(), session.input_count());
    ALLOT_REQUIRE(outputs.empty() || outputs.size() == session.output_count(), kInvalidArgument,
                  "there are {} output buffers for {} outputs", outputs.size(), session.output_count());
    ALLOT_ASSIGN(const std::vector<Loan> loans, Pair(*context_, inputs, [&](size_t i) { return session.input(i); }));
    BufferRun run(context_, session, outputs);
    // Such a model has no state, so it can run twice.
    if (IsOneSegmentOnOpenCl(session.plan()) && !HasTwins(session, loans)) {
      if (const std::optional<Status> status = run.InPlace(loans)) return *status;
    }
    return run.ThroughHost(loans);
  });
}

}  // namespace allot
