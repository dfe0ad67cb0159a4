#include "report/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "allot/log.h"
#include "core/text.h"
#include "report/table.h"

namespace allot {
namespace {

bool IsAlive(const ArenaBlock& block, int step) { return block.first_step <= step && step <= block.last_step; }

// The first in which the most bytes are alive.
int PeakStep(const MemoryUse& memory) {
  std::map<int, int64_t> changes;
  for (const ArenaBlock& block : memory.blocks) {
    changes[block.first_step] += static_cast<int64_t>(block.bytes);
    changes[block.last_step + 1] -= static_cast<int64_t>(block.bytes);
  }
  int peak = 0;
  int64_t alive = 0;
  int64_t most = 0;
  for (const auto& [step, change] : changes) {
    alive += change;
    if (alive > most) peak = step;
    most = std::max(most, alive);
  }
  return peak;
}

std::string StepLabel(const Plan& plan, int step) {
  if (step >= std::ssize(plan.memory.step_nodes)) return "the end";
  const PlannedNode& node = plan.nodes[plan.memory.step_nodes[step]];
  return NodeLabel(node.type, node.name);
}

}  // namespace

std::string ArenaText(const Plan& plan) {
  constexpr size_t kColumns = 32;
  const MemoryUse& memory = plan.memory;
  const int peak = PeakStep(memory);
  const auto size = [](size_t bytes) { return FormatBytes(static_cast<double>(bytes)); };
  const auto table_of = [&](const auto& is_listed) {
    Table table("lrrlll");
    table.Add({"steps", "offset", "size", "place", "tensor", "shape"});
    for (const ArenaBlock& block : memory.blocks) {
      if (!is_listed(block)) continue;
      std::string place(kColumns, '.');
      std::fill(place.begin() + block.offset * kColumns / memory.arena_bytes,
                place.begin() + (block.offset + block.bytes - 1) * kColumns / memory.arena_bytes + 1, '#');
      const TensorInfo* tensor = block.tensor ? &plan.tensors[*block.tensor] : nullptr;
      table.Add({fmt::format("{}-{}", block.first_step, block.last_step), std::to_string(block.offset),
                 size(block.bytes), place, tensor ? Abbreviate(ShortName(tensor->name)) : "(scratch)",
                 tensor ? ToString(*tensor) : ""});
    }
    return table.Render();
  };
  return fmt::format(
      "The arena: {}, for at most {} alive at once\n{}\nAlive at the peak, in step {}, which begins with {}\n{}",
      size(memory.arena_bytes), size(memory.lower_bound_bytes), table_of([](const ArenaBlock&) { return true; }), peak,
      Printable(StepLabel(plan, peak)), table_of([&](const ArenaBlock& block) { return IsAlive(block, peak); }));
}

Json ArenaJson(const Plan& plan) {
  const int peak = PeakStep(plan.memory);
  Json blocks = Json::array();
  for (const ArenaBlock& block : plan.memory.blocks) {
    blocks.push_back({{"tensor", block.tensor ? Json(plan.tensors[*block.tensor].name) : Json()},
                      {"offset", block.offset},
                      {"bytes", block.bytes},
                      {"first_step", block.first_step},
                      {"last_step", block.last_step},
                      {"at_peak", IsAlive(block, peak)}});
  }
  return {{"peak_step", peak}, {"blocks", std::move(blocks)}};
}

}  // namespace allot
