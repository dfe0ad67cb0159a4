#include "delegates/simd/delegate.h"

#include <algorithm>

#include "core/error.h"
#include "core/relabelling.h"
#include "delegates/simd/support.h"
#include "kernels/simd/kernels.h"

namespace allot::simd {
namespace {

using kernels::simd::Routines;

constexpr Price kPrices[] = {
#include "delegates/simd/prices.inc"
};

// The widest that the processor has and ALLOT_MAX_ISA allows.
Result<const Routines*> ChooseRoutines() {
  const std::span<const Routines* const> available = kernels::simd::AvailableRoutines();
  ALLOT_REQUIRE(!available.empty(), kDevice, "it needs an x86-64 processor with SSE4 at least");
  ALLOT_ASSIGN(const IsaCap cap, IsaCapOfEnvironment());
  const int64_t most_lanes = cap == IsaCap::kSse4 ? 4 : cap == IsaCap::kAvx2 ? 8 : kernels::simd::kMostLanes;
  const auto found = std::ranges::find_if(available, [&](const Routines* each) { return each->lanes <= most_lanes; });
  ALLOT_REQUIRE(found != available.end(), kDevice, "it was compiled for wider instructions than ALLOT_MAX_ISA allows");
  return *found;
}

class SimdDelegate final : public Delegate {
 public:
  explicit SimdDelegate(std::shared_ptr<const WeightCache> cache) : cache_(std::move(cache)) {}

  const SupportTable& support() const override { return support_; }

  Timing timing(int threads) const override {
    Processor processor = HostProcessor();
    processor.vector_width = processor.int8_product_rate =
        routines_.ok() ? static_cast<double>((*routines_)->lanes) / 8 : 1;
    const PriceList list = {.prices = kPrices, .workload = WorkloadOf, .thread_yield = 0.75, .thread_start_us = 2};
    return {[priced = PricedTime(list, processor, threads)](const NodeView& node, Precision precision) {
      return OverlaysOf(node).empty() ? priced(node, precision) : kOverlaidTime;
    }};
  }

  Result<std::string> Open() override {
    ALLOT_TRY(routines_);
    return fmt::format("Allot's kernels for {}", (*routines_)->instruction_set);
  }

  bool works_in_arena() const override { return true; }

  Result<Kernel> Compile(const Graph& segment, const ParallelFor& threads) const override {
    ALLOT_TRY(routines_);
    return kernels::simd::Prepare(segment, {**routines_, threads.size(), cache_.get()});
  }

 private:
  std::shared_ptr<const WeightCache> cache_;
  Result<const Routines*> routines_ = ChooseRoutines();
  SupportTable support_ = MakeSupport();
};

}  // namespace

Workload WorkloadOf(const NodeView& node) {
  const Result<const Routines*> routines = ChooseRoutines();
  if (!routines.ok() || node.node().dynamic) return allot::WorkloadOf(node, {});
  Workload load = allot::WorkloadOf(node, {.outputs = static_cast<double>((*routines)->lanes)});
  // Most of an LSTM's time goes into products of one row.
  if (load.kind == WorkKind::kRecurrent) load = {WorkKind::kDense, {1, 2 * load.amounts[kOperations]}};
  // Elements that are no neighbours are transposed in squares.
  if (node.type() == "TRANSPOSE" && load.amounts[kRows] == load.amounts[kOutputs]) load.amounts[kRows] /= 4;
  const std::optional<kernels::simd::LayerWork> work = kernels::simd::WorkOfLayer(node, **routines);
  if (!work) return load;
  if (work->by_winograd) load.kind = WorkKind::kWinograd;
  load.amounts[kOperations] = work->multiply_adds;
  load.amounts[kRows] = work->moved_elements;
  return load;
}

std::unique_ptr<Delegate> MakeDelegate(std::shared_ptr<const WeightCache> cache) {
  return std::make_unique<SimdDelegate>(std::move(cache));
}

}  // namespace allot::simd
