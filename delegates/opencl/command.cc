#include "delegates/opencl/command.h"

#include <algorithm>

#include "core/error.h"

namespace allot::opencl {
namespace {

// `max_group_size` is the kernel's own, which its registers may hold below the device's.
Result<Range3d> RangeOf(const Launch& launch, const DeviceInfo& device, size_t max_group_size) {
  const Tiling& tiling = launch.program.tiling;
  Range3d range = {.axes = static_cast<cl_uint>(launch.items.size())};
  size_t room = max_group_size;
  for (size_t axis = 0; axis < range.axes; ++axis) {
    const size_t wanted = axis < tiling.group.size() ? tiling.group[axis] : 1;
    range.group[axis] = std::max<size_t>(std::min({wanted, room, device.max_group_extents[axis]}), 1);
    ALLOT_REQUIRE(!tiling.cooperates || range.group[axis] == wanted, kDevice,
                  "the kernel's work groups may have only {} items", max_group_size);
    room /= range.group[axis];
    range.items[axis] = DivideUp(launch.items[axis], static_cast<int64_t>(range.group[axis])) * range.group[axis];
  }
  return range;
}

}  // namespace

Result<Command> Command::Create(const Workshop& workshop, const Launch& launch) {
  Context& context = workshop.context;
  ALLOT_ASSIGN(auto kernel, context.CreateKernel(launch.program.Source(), launch.program.text.kernel, workshop.cache));
  ALLOT_ASSIGN(const size_t max_group_size, context.MaxGroupSize(kernel.get()));
  Command command(context.driver(), std::move(kernel));
  ALLOT_ASSIGN(command.range_, RangeOf(launch, context.device(), max_group_size));

  cl_uint position = 0;
  ALLOT_TRY(command.Bind(workshop, position++, Int(launch.items[0])));
  for (const Argument& argument : launch.arguments) ALLOT_TRY(command.Bind(workshop, position++, argument));
  return command;
}

Status Command::Set(cl_uint position, size_t size, const void* value) const {
  return Check(driver_->clSetKernelArg(kernel_.get(), position, size, value), "set a kernel's argument");
}

Status Command::Set(cl_uint position, cl_mem buffer) const {
  return Set(position, sizeof(cl_mem), static_cast<const void*>(&buffer));
}

Status Command::Bind(const Workshop& workshop, cl_uint position, const Argument& argument) {
  if (const auto* value = std::get_if<Value>(&argument)) return Set(position, value->bytes.size(), value->bytes.data());
  const auto* operand = std::get_if<Operand>(&argument);
  if (const Port* port = operand ? workshop.memory.PortOf(operand->tensor) : nullptr)
    ports_.emplace_back(position, port);
  ALLOT_ASSIGN(cl_mem buffer, BufferOf(workshop, argument));
  return Set(position, buffer);
}

Result<cl_mem> Command::BufferOf(const Workshop& workshop, const Argument& argument) {
  const Context& context = workshop.context;
  if (const auto* operand = std::get_if<Operand>(&argument))
    return workshop.memory.BufferOf(context, workshop.graph, operand->tensor);
  if (const auto* scratch = std::get_if<Scratch>(&argument)) return workshop.memory.BufferOf(context, *scratch);
  if (const auto* fault = std::get_if<Fault>(&argument)) {
    ALLOT_ASSIGN(auto flag, context.Allocate(sizeof(cl_int)));
    fault_ = {fault->message, flag.get()};
    return buffers_.emplace_back(std::move(flag)).get();
  }
  const Bytes& table = std::get<Table>(argument).bytes;
  if (table.size() == 0) return cl_mem{};
  ALLOT_ASSIGN(auto buffer, context.Upload(table.span()));
  return buffers_.emplace_back(std::move(buffer)).get();
}

Status Command::Reconnect() const {
  for (const auto& [position, port] : ports_) ALLOT_TRY(Set(position, port->buffer()));
  return {};
}

void Command::Enqueue(Queue& queue) {
  if (fault_) queue.Zero(fault_->buffer, sizeof(cl_int));
  queue.Launch(kernel_.get(), range_);
  if (fault_) queue.Read(fault_->buffer, std::as_writable_bytes(std::span(&fault_->value, 1)));
}

Status Command::CheckFault() const {
  ALLOT_REQUIRE(!fault_ || fault_->value == 0, kInvalidInput, "{}", fault_->message);
  return {};
}

}  // namespace allot::opencl
