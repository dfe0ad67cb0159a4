#include "delegates/opencl/segment.h"

#include <algorithm>
#include <iterator>

#include "core/error.h"
#include "core/log.h"
#include "delegates/opencl/operators.h"
#include "delegates/opencl/tuner.h"

namespace allot::opencl {
namespace {

struct Segment {
  std::shared_ptr<Context> context;
  Queue queue;
  DeviceMemory memory;
  Commands commands = {};

  Status Run(const Buffers& buffers) {
    if (Status status = Execute(buffers); !status.ok()) {
      context->Retire();
      return status;
    }
    for (const Command& command : commands) ALLOT_TRY(command.CheckFault());
    return {};
  }

  Status Execute(const Buffers& buffers) {
    const std::span<Port> inputs = memory.ports().first(buffers.inputs.size());
    const std::span<Port> outputs = memory.ports().last(buffers.outputs.size());
    ALLOT_ASSIGN(const bool inputs_moved, Attach(inputs, buffers.inputs));
    ALLOT_ASSIGN(const bool outputs_moved, Attach(outputs, buffers.outputs));
    if (inputs_moved || outputs_moved) {
      for (const Command& command : commands) ALLOT_TRY(command.Reconnect());
    }

    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].needs_transfer()) queue.Write({buffers.inputs[i], inputs[i].bytes()}, inputs[i].buffer());
    }
    for (Command& command : commands) command.Enqueue(queue);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].needs_transfer()) queue.Read(outputs[i].buffer(), {buffers.outputs[i], outputs[i].bytes()});
    }
    return queue.Wait();
  }

  // Returns whether any port has another buffer than in the run before.
  Result<bool> Attach(std::span<Port> ports, std::span<std::byte* const> tensors) const {
    bool any_moved = false;
    for (size_t i = 0; i < ports.size(); ++i) {
      ALLOT_ASSIGN(const bool moved, ports[i].Attach(*context, tensors[i]));
      any_moved |= moved;
    }
    return any_moved;
  }
};

// Turns one chain into commands, with the best tiling that it knows or can find.
class ChainCompiler {
 public:
  ChainCompiler(const Workshop& workshop, const Schedule& schedule, Chain chain)
      : workshop_(workshop), schedule_(schedule), chain_(chain) {}

  Result<Commands> Compile(const Settings& settings, Queue& queue) {
    const std::string key = TuningKey(StepFor(0));
    const std::optional<size_t> known = RecallVariant(workshop_.cache, key);
    size_t variant = known.value_or(settings.variant);
    Result<Commands> commands = Build(variant);
    if (settings.tunes && !known && variant_count_ > 1) {
      const auto fastest = FastestVariant(variant_count_, [&](size_t candidate) { return Build(candidate); }, queue);
      ALLOT_REQUIRE(fastest, kDevice, "no tiling could be timed");
      variant = *fastest;
      LogDebug(settings.log, "Tuned {}: tiling {} of {}", StepFor(0).node().label(), variant + 1, variant_count_);
      tuning_is_lost_ = !RememberVariant(workshop_.cache, key, variant);
      commands = Build(variant);
    }
    // Only a built kernel knows how large its groups may be, and the last tiling asks least of a driver.
    const size_t last = variant_count_ - 1;
    return commands.ok() || variant % variant_count_ == last ? std::move(commands) : Build(last);
  }

  bool tuning_is_lost() const { return tuning_is_lost_; }

 private:
  Step StepFor(size_t variant) const { return {schedule_, chain_, workshop_.context.device(), variant}; }

  Result<Commands> Build(size_t variant) {
    Step step = StepFor(variant);
    ALLOT_ASSIGN(const Launches launches, RowOf(step.node()).lower(step));
    variant_count_ = step.variant_count();
    Commands commands;
    for (const Launch& launch : launches) {
      ALLOT_ASSIGN(Command command, Command::Create(workshop_, launch));
      commands.push_back(std::move(command));
    }
    return commands;
  }

  const Workshop& workshop_;
  const Schedule& schedule_;
  Chain chain_;
  size_t variant_count_ = 1;
  bool tuning_is_lost_ = false;
};

}  // namespace

Result<Kernel> CompileSegment(const std::shared_ptr<Context>& context, const Graph& graph, const Settings& settings) {
  const Schedule schedule(graph, settings.allows_halves);
  ALLOT_ASSIGN(Queue queue, Queue::Create(*context));
  ALLOT_ASSIGN(DeviceMemory memory, DeviceMemory::Create(*context, schedule));
  auto segment = std::make_shared<Segment>(Segment{context, std::move(queue), std::move(memory)});
  if (settings.tunes) {
    segment->memory.Zero(segment->queue);
    if (Status status = segment->queue.Wait(); !status.ok()) {
      context->Retire();
      return status.error();
    }
  }

  const DiskCache cache(settings.cache_folder, context->device().Identity());
  const Workshop workshop = {*context, cache, graph, segment->memory};
  bool tuning_is_lost = false;
  // One chain at a time, so that the host never holds more than one layer's packed weights.
  for (const Chain chain : schedule.chains) {
    ChainCompiler compiler(workshop, schedule, chain);
    Result<Commands> commands = compiler.Compile(settings, segment->queue);
    if (!commands.ok()) return Within(NodeView(graph, *chain.front()).label(), commands.error());
    std::ranges::move(*commands, std::back_inserter(segment->commands));
    tuning_is_lost |= compiler.tuning_is_lost();
  }
  if (tuning_is_lost) LogWarning(settings.log, "Cannot save the GPU's tuning in '{}'", settings.cache_folder);
  return MakeKernel([segment = std::move(segment)](const Buffers& buffers) { return segment->Run(buffers); });
}

}  // namespace allot::opencl
