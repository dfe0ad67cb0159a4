#include "core/timing.h"

#include <algorithm>

#include "core/operator.h"

namespace allot {

Timing RooflineTiming(const Throughput& throughput) {
  constexpr double kGigaPerSecondInMicroseconds = 1e3;
  return {
      .node_us =
          [throughput](const NodeView& node, Precision precision) {
            const Work work = EstimateWork(node);
            const double gmacs = kQuantized.contains(precision) ? throughput.integer_gmacs : throughput.float_gmacs;
            return throughput.node_us + std::max(work.operations / gmacs, work.bytes / throughput.memory_gbps) /
                                            kGigaPerSecondInMicroseconds;
          },
      .segment_us = throughput.segment_us,
      .crossing_us_per_byte =
          throughput.crossing_gbps > 0 ? 1 / (throughput.crossing_gbps * kGigaPerSecondInMicroseconds) : 0,
  };
}

}  // namespace allot
