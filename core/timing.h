// Cost models: how long a delegate is expected to take.
#pragma once

#include <functional>

#include "core/graph.h"

namespace allot {

struct Timing {
  std::function<double(const NodeView&, Precision)> node_us;
  double segment_us = 0;  // To start a segment and wait for it.
  // To bring a tensor into a segment or out of it. 0 for a delegate that works in place, in the host's memory.
  double crossing_us_per_byte = 0;
};

// What a processor sustains on whole networks.
struct Throughput {
  double float_gmacs = 1;    // 10^9 multiply-adds a second.
  double integer_gmacs = 1;  // The same for quantized operators.
  double memory_gbps = 1;    // 10^9 bytes a second.
  double node_us = 0;
  double segment_us = 0;
  double crossing_gbps = 0;  // 0 when nothing is copied.
};

// A node takes as long as the slower of its arithmetic and its memory traffic.
Timing RooflineTiming(const Throughput& throughput);

}  // namespace allot
