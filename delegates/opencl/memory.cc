#include "delegates/opencl/memory.h"

#include <algorithm>
#include <utility>

#include "core/error.h"

namespace allot::opencl {

Result<bool> Port::Attach(Context& context, std::byte* host) {
  cl_mem lent_before = std::exchange(lent_, context.loans().Take({host, bytes_}));
  if (lent_) return true;  // An app may have released the last one, and got a new one with the same handle.

  const bool is_aligned = reinterpret_cast<uintptr_t>(host) % kAlignment == 0;
  std::byte* wanted = context.device().shares_host_memory && is_aligned ? host : nullptr;
  if (own_ && wanted == wrapped_) return lent_before != nullptr;
  ALLOT_ASSIGN(own_, wanted ? context.Wrap({wanted, bytes_}, is_output_) : context.Allocate(bytes_));
  wrapped_ = wanted;
  return true;
}

Result<DeviceMemory> DeviceMemory::Create(Context& context, const Schedule& schedule) {
  DeviceMemory memory;
  memory.owners_ = schedule.owners;
  for (const std::vector<int>* ends : {&schedule.graph.inputs, &schedule.graph.outputs}) {
    for (const int tensor : *ends) {
      memory.port_indices_[tensor] = memory.ports_.size();
      Port& port =
          memory.ports_.emplace_back(schedule.graph.tensors[tensor].byte_size(), ends == &schedule.graph.outputs);
      ALLOT_TRY(port.Attach(context, nullptr));
    }
  }

  // Sizes that are multiples of the alignment give such offsets.
  std::vector<Block> blocks = schedule.blocks;
  const auto alignment = static_cast<int64_t>(context.device().buffer_alignment);
  for (Block& block : blocks) block.bytes = DivideUp(static_cast<int64_t>(block.bytes), alignment) * alignment;
  while (std::ranges::any_of(blocks, [](const Block& block) { return block.bytes > 0; })) {
    ALLOT_TRY(memory.AddArena(context, blocks));
  }
  return memory;
}

Status DeviceMemory::AddArena(const Context& context, std::span<Block> blocks) {
  const std::vector<size_t> offsets = PlanMemory(blocks).offsets;
  std::vector<int> members;
  size_t bytes = 0;
  for (int tensor = 0; tensor < std::ssize(blocks); ++tensor) {
    const size_t end = offsets[tensor] + blocks[tensor].bytes;
    // One that is too large by itself joins, so that the allocation fails.
    if (blocks[tensor].bytes == 0 || (end > context.device().max_buffer_bytes && offsets[tensor] > 0)) continue;
    members.push_back(tensor);
    bytes = std::max(bytes, end);
  }

  ALLOT_ASSIGN(auto arena, context.Allocate(bytes));
  cl_mem whole = arenas_.emplace_back(Allocation{std::move(arena), bytes}).buffer.get();
  for (const int tensor : members) {
    ALLOT_ASSIGN(tensors_[tensor], context.PartOf(whole, offsets[tensor], std::exchange(blocks[tensor].bytes, 0)));
  }
  return {};
}

const Port* DeviceMemory::PortOf(int tensor) const {
  const auto index = port_indices_.find(owners_[tensor]);
  return index == port_indices_.end() ? nullptr : &ports_[index->second];
}

Result<cl_mem> DeviceMemory::BufferOf(const Context& context, const Graph& graph, int tensor) {
  if (const Port* port = PortOf(tensor)) return port->buffer();
  Handle<cl_mem>& buffer = tensors_[owners_[tensor]];
  if (!buffer) {
    ALLOT_ASSIGN(const Bytes values, graph.tensors[tensor].Values());
    ALLOT_ASSIGN(buffer, context.Upload(values.span()));
  }
  return buffer.get();
}

Result<cl_mem> DeviceMemory::BufferOf(const Context& context, const Scratch& scratch) {
  std::vector<Allocation>& slot = scratch_[scratch.slot];
  if (slot.empty() || slot.back().bytes < scratch.bytes) {
    ALLOT_ASSIGN(auto buffer, context.Allocate(scratch.bytes));
    slot.push_back({std::move(buffer), scratch.bytes});
  }
  return slot.back().buffer.get();
}

void DeviceMemory::Zero(Queue& queue) const {
  for (const Allocation& arena : arenas_) queue.Zero(arena.buffer.get(), arena.bytes);
  for (const Port& port : ports_) queue.Zero(port.buffer(), port.bytes());
}

}  // namespace allot::opencl
