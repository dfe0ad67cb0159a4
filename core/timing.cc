#include "core/timing.h"

#include <algorithm>

#include "core/operator.h"

namespace allot {

double ChainedShare(std::string_view type) {
  const bool is_mostly_arithmetic = type == "CONV_2D" || type == "FULLY_CONNECTED" || type == "BATCH_MATMUL";
  return is_mostly_arithmetic ? 0.9 : 0.6;
}

Timing RooflineTiming(const Throughput& throughput) {
  Timing timing = {
      .node = [throughput](const NodeView& node, Precision precision) -> NodeTime {
        const Work work = EstimateWork(node);
        const double gmacs = kQuantized.contains(precision) ? throughput.integer_gmacs : throughput.float_gmacs;
        return {throughput.node_us +
                std::max(MicrosecondsAt(work.operations, gmacs), MicrosecondsAt(work.bytes, throughput.memory_gbps))};
      },
      .segment_us = throughput.segment_us,
  };
  if (throughput.crossing_gbps > 0) {
    timing.crossing_us = [gbps = throughput.crossing_gbps](const TensorInfo& tensor) {
      return MicrosecondsAt(static_cast<double>(tensor.byte_size()), gbps);
    };
  }
  return timing;
}

}  // namespace allot
