#include "delegates/opencl/segment.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/memory_planner.h"

namespace allot::opencl {
namespace {

// The same for every launch, because PoCL compiles a kernel anew for each size.
constexpr size_t kGroupSize = 64;
// Kernels load whole vectors, up to this far past the end of a tensor.
constexpr size_t kTailBytes = kLanes * sizeof(float);

// The constants that kernels read as they are. Weights, axes and shapes are not among them.
std::set<int> ConstantOperands(const Graph& graph, const Launches& launches) {
  std::set<int> constants;
  for (const Launch& launch : launches) {
    for (const Argument& argument : launch.arguments) {
      const auto* operand = std::get_if<Operand>(&argument);
      if (operand && graph.tensors[operand->tensor].constant) constants.insert(operand->tensor);
    }
  }
  return constants;
}

MemoryLayout PlanArena(const Graph& graph, const std::set<int>& constants) {
  std::vector<Block> blocks = TensorBlocks(graph);
  for (const int tensor : constants) {
    blocks[tensor] = {graph.tensors[tensor].byte_size(), 0, static_cast<int>(graph.nodes.size())};
  }
  for (Block& block : blocks) {
    if (block.bytes > 0) block.bytes += kTailBytes;
  }
  return PlanMemory(blocks);
}

class Segment {
 public:
  Segment(std::shared_ptr<Context> context, Handle<cl_command_queue> queue, Handle<cl_mem> arena, const Graph& graph,
          std::vector<size_t> offsets)
      : context_(std::move(context)), queue_(std::move(queue)), arena_(std::move(arena)), offsets_(std::move(offsets)) {
    for (const int tensor : graph.inputs) inputs_.push_back({offsets_[tensor], graph.tensors[tensor].byte_size()});
    for (const int tensor : graph.outputs) outputs_.push_back({offsets_[tensor], graph.tensors[tensor].byte_size()});
  }

  Status WriteConstant(int tensor, const Bytes& values) {
    return Write({offsets_[tensor], values.size()}, values.data(), /*blocking=*/CL_TRUE);
  }

  Status Append(const Launch& launch) {
    ALLOT_ASSIGN(auto kernel, context_->CreateKernel(launch.program, launch.kernel));
    cl_uint position = 0;
    ALLOT_TRY(BindBuffer(kernel.get(), position++, arena_.get()));
    ALLOT_TRY(Bind(kernel.get(), position++, Value(static_cast<cl_int>(launch.work_items))));
    for (const Argument& argument : launch.arguments) {
      ALLOT_TRY(std::visit([&](const auto& kind) { return Bind(kernel.get(), position++, kind); }, argument));
    }
    ALLOT_ASSIGN(const size_t max_group_size, context_->MaxGroupSize(kernel.get()));
    const size_t group_size = std::min(kGroupSize, max_group_size);
    steps_.push_back({std::move(kernel), DivideUp(launch.work_items, group_size) * group_size, group_size});
    return {};
  }

  Status Run(const Buffers& buffers) {
    const Status enqueued = Enqueue(buffers);
    // Also after a failure, since the commands before it still use the caller's buffers.
    const Status finished = Check(driver().clFinish(queue_.get()), "run the segment");
    return enqueued.ok() ? finished : enqueued;
  }

 private:
  struct Extent {
    size_t offset;
    size_t bytes;
  };
  struct Step {
    Handle<cl_kernel> kernel;
    size_t work_items;
    size_t group_size;
  };

  const Driver& driver() const { return context_->driver(); }

  Status SetArgument(cl_kernel kernel, cl_uint position, size_t size, const void* value) {
    return Check(driver().clSetKernelArg(kernel, position, size, value), "set a kernel's argument");
  }

  Status BindBuffer(cl_kernel kernel, cl_uint position, cl_mem buffer) {
    return SetArgument(kernel, position, sizeof(cl_mem), &buffer);
  }

  Status Bind(cl_kernel kernel, cl_uint position, const Value& value) {
    return SetArgument(kernel, position, value.bytes.size(), value.bytes.data());
  }

  Status Bind(cl_kernel kernel, cl_uint position, Operand operand) {
    return Bind(kernel, position, Value(cl_ulong{offsets_[operand.tensor]}));
  }

  Status Bind(cl_kernel kernel, cl_uint position, const Table& table) {
    if (table.bytes.size() == 0) return BindBuffer(kernel, position, nullptr);
    ALLOT_ASSIGN(auto buffer, context_->Upload(table.bytes.span()));
    return BindBuffer(kernel, position, tables_.emplace_back(std::move(buffer)).get());
  }

  Status Write(Extent extent, const std::byte* from, cl_bool blocking) {
    return Check(driver().clEnqueueWriteBuffer(queue_.get(), arena_.get(), blocking, extent.offset, extent.bytes, from,
                                               0, nullptr, nullptr),
                 "write a tensor to the device");
  }

  Status Enqueue(const Buffers& buffers) {
    for (size_t i = 0; i < inputs_.size(); ++i) ALLOT_TRY(Write(inputs_[i], buffers.inputs[i], /*blocking=*/CL_FALSE));
    for (const Step& step : steps_) {
      ALLOT_TRY(Check(driver().clEnqueueNDRangeKernel(queue_.get(), step.kernel.get(), 1, nullptr, &step.work_items,
                                                      &step.group_size, 0, nullptr, nullptr),
                      "launch a kernel"));
    }
    for (size_t i = 0; i < outputs_.size(); ++i) {
      ALLOT_TRY(Check(driver().clEnqueueReadBuffer(queue_.get(), arena_.get(), CL_FALSE, outputs_[i].offset,
                                                   outputs_[i].bytes, buffers.outputs[i], 0, nullptr, nullptr),
                      "read a tensor from the device"));
    }
    return {};
  }

  std::shared_ptr<Context> context_;
  Handle<cl_command_queue> queue_;
  Handle<cl_mem> arena_;
  std::vector<size_t> offsets_;  // In the arena, for each tensor of the graph.
  std::vector<Extent> inputs_;
  std::vector<Extent> outputs_;
  std::vector<Handle<cl_mem>> tables_;
  std::vector<Step> steps_;
};

}  // namespace

Result<Kernel> CompileSegment(const std::shared_ptr<Context>& context, const Graph& graph, Launches launches) {
  const std::set<int> constants = ConstantOperands(graph, launches);
  MemoryLayout layout = PlanArena(graph, constants);
  ALLOT_ASSIGN(auto arena, context->Allocate(layout.bytes));
  ALLOT_ASSIGN(auto queue, context->CreateQueue());
  auto segment =
      std::make_shared<Segment>(context, std::move(queue), std::move(arena), graph, std::move(layout.offsets));

  for (const int tensor : constants) {
    ALLOT_ASSIGN(const Bytes values, graph.tensors[tensor].Values());
    ALLOT_TRY(segment->WriteConstant(tensor, values));
  }
  for (Launch& launch : launches) {
    ALLOT_TRY(segment->Append(launch));
    launch.arguments.clear();  // So that host and device never both hold all the packed weights.
  }
  return MakeKernel([segment = std::move(segment)](const Buffers& buffers) { return segment->Run(buffers); });
}

}  // namespace allot::opencl
