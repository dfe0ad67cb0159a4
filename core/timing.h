// Cost models: how long a delegate is expected to take.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "core/graph.h"

namespace allot {

struct NodeTime {
  double us = 0;
  // For reports, from a model that counts cycles.
  double compute_cycles = 0;
  double memory_cycles = 0;
};

// The nodes of one segment, after fusion and in the order in which they run.
struct TimedSegment {
  const Graph& graph;
  std::span<const int> nodes;
  std::span<const int> outputs;  // The tensors that leave it.
  std::span<NodeTime> times;     // One for each of `nodes`.
};

// What a node costs in a chain, where it finds its input in the cache, against its time alone.
double ChainedShare(std::string_view type);

struct Timing {
  // Asked about any node, also one that the delegate refuses, since reports say what taking it would save.
  std::function<NodeTime(const NodeView&, Precision)> node;
  double segment_us = 0;  // To start a segment and wait for it.
  // To bring a tensor into a segment or out of it. None for a delegate that works in place, in the host's memory.
  std::function<double(const TensorInfo&)> crossing_us = {};
  // Corrects the nodes' times for what depends on their company, such as weights that share a cache.
  std::function<void(const TimedSegment&)> in_segment = {};
  double known_error = 0;  // As Plan::estimate_error.

  double CrossingUs(const TensorInfo& tensor) const { return crossing_us ? crossing_us(tensor) : 0; }
};

// The time to move `bytes` at that many 10^9 bytes a second, and the like for operations.
constexpr double MicrosecondsAt(double amount, double giga_per_second) { return amount / (giga_per_second * 1e3); }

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
