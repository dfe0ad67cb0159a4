#pragma once

#include "core/chains.h"
#include "delegates/opencl/launch.h"
#include "delegates/opencl/schedule.h"

namespace allot::opencl {

// A chain of a schedule while it is lowered: all that a lowering knows.
class Step {
 public:
  // `variant` picks among the tilings that the lowering offers, counted round and round.
  Step(const Schedule& schedule, Chain chain, const DeviceInfo& device, size_t variant)
      : schedule_(schedule), chain_(chain), device_(device), variant_(variant) {}

  const Graph& graph() const { return schedule_.graph; }
  const DeviceInfo& device() const { return device_; }
  bool allows_halves() const { return schedule_.allows_halves; }
  Chain chain() const { return chain_; }
  // The first, whose lowering makes the launches.
  NodeView node() const { return {graph(), *chain_.front()}; }

  Array tensor(int index) const { return {Operand{index}, schedule_.stored_as[index]}; }
  Array input(int position = 0) const { return tensor(chain_.front()->inputs[position]); }
  Array output(int position = 0) const { return tensor(chain_.back()->outputs[position]); }

  // A lowering calls it at most once.
  Tiling Choose(const Tilings& tilings) {
    variant_count_ = tilings.size();
    return tilings[variant_ % variant_count_];
  }
  size_t variant_count() const { return variant_count_; }

 private:
  const Schedule& schedule_;
  Chain chain_;
  const DeviceInfo& device_;
  size_t variant_;
  size_t variant_count_ = 1;
};

}  // namespace allot::opencl
