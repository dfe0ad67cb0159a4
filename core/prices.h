// The cost model of the delegates that run on this machine's processor. A node is of one kind of work, and has amounts
// of a few things; a delegate has a price in cycles for each. bench/calibrate.cc fits the prices.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/processor.h"
#include "core/timing.h"

namespace allot {

enum class WorkKind {
  kDense,  // Convolutions and matrix products.
  kWinograd,
  kDepthwise,
  kRecurrent,
  kPool,
  kResize,
  kReduction,
  kArithmetic,
  kTranscendental,
  kSoftmax,
  kConversion,
  kMovement,
  kOther,
};
inline constexpr std::string_view kWorkKindNames[] = {
    "kDense",      "kWinograd",       "kDepthwise", "kRecurrent",  "kPool",     "kResize", "kReduction",
    "kArithmetic", "kTranscendental", "kSoftmax",   "kConversion", "kMovement", "kOther"};

enum Amount : uint8_t {
  kCalls,
  kOperations,  // With those that the idle lanes of a vector would do.
  kOutputs,     // Elements.
  kBytes,
  kRows,  // Starts of an innermost loop.
  kAmountCount,
};
using Amounts = std::array<double, kAmountCount>;

struct Workload {
  WorkKind kind;
  Amounts amounts;
};
// How many channels a delegate's layers handle at a time.
struct ChannelGroups {
  double outputs = 1;
  double inputs = 1;
};
Workload WorkloadOf(const NodeView& node, ChannelGroups groups);

struct Price {
  WorkKind kind;
  Precision precision;
  Amounts cycles;  // On one core with AVX2.
};

// A missing precision costs what int8 does if it is quantized, and otherwise float32; a missing kind, kOther.
const Price& FindPrice(std::span<const Price> prices, WorkKind kind, Precision precision);

struct PriceList {
  std::span<const Price> prices;
  Workload (*workload)(const NodeView&);
  bool picks_instructions = true;  // At run time, so that a wider processor is faster.
  // The share of each further thread that turns into speed, and what it takes to start them all on one node.
  double thread_yield = 1;
  double thread_start_us = 0;
  bool threads_only_layers = false;  // Convolutions, products, pools and resizes; all else stays on one thread.
};

// For Timing::node.
std::function<NodeTime(const NodeView&, Precision)> PricedTime(const PriceList& list, const Processor& processor,
                                                               int threads);

}  // namespace allot
