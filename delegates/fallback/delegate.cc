#include "delegates/fallback/delegate.h"

#include "core/relabelling.h"
#include "kernels/portable/kernels.h"

namespace allot::fallback {
namespace {

[[maybe_unused]] constexpr Price kPrices[] = {
#include "delegates/fallback/prices.inc"
};

class FallbackDelegate final : public Delegate {
 public:
  explicit FallbackDelegate(const Registry& registry) {
    for (const auto& [name, op] : registry.operators()) {
      support_.operators[name] = {.precisions = op.precisions, .through_float = kernels::ThroughFloat(op)};
    }
  }

  const SupportTable& support() const override { return support_; }
  Timing timing([[maybe_unused]] int threads) const override {
#ifdef ALLOT_MINIMAL
    // The prices are those of a desktop's processor, and there is no other delegate to weigh this one against.
    return {[](const NodeView&, Precision) { return NodeTime(); }};
#else
    const PriceList list = {.prices = kPrices,
                            .workload = WorkloadOf,
                            .picks_instructions = false,
                            .thread_yield = 0.65,
                            .thread_start_us = 5,
                            .threads_only_layers = true};
    return {[priced = PricedTime(list, HostProcessor(), threads)](const NodeView& node, Precision precision) {
      return OverlaysOf(node).empty() ? priced(node, precision) : kOverlaidTime;
    }};
#endif
  }
  Result<std::string> Open() override { return std::string("portable C++ kernels"); }
  bool works_in_arena() const override { return true; }

  Result<Kernel> Compile(const Graph& segment, const ParallelFor& /*threads*/) const override {
    return kernels::PrepareAlone(segment);
  }

 private:
  // Only fusions that change no bit, since these kernels are the oracle.
  SupportTable support_{.delegate = "fallback",
                        .device = Device::kCpu,
                        .takes_dynamic_shapes = true,
                        .fusions = {Fusion::kActivation, Fusion::kFakeQuant}};
};

}  // namespace

Workload WorkloadOf(const NodeView& node) { return allot::WorkloadOf(node, {}); }

std::unique_ptr<Delegate> MakeDelegate(const Registry& registry) {
  return std::make_unique<FallbackDelegate>(registry);
}

}  // namespace allot::fallback
