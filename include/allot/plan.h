// Where each operator runs and why, as plain data. Every log line and report is rendered from a Plan.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "allot/tensor.h"

namespace allot {

enum class Device { kNpu, kGpu, kCpu };

// The arithmetic of an operator, which follows from the types of its tensors.
enum class Precision {
  kFloat32,
  kFloat16,
  kDynamicRange,  // float32 activations with quantized weights.
  kInt8,
  kUInt8,
  kInt16x8,  // int16 activations, with int8 weights if there are any.
  kInt32,
  kInt64,
  kBool,
  kUInt16,
  kUInt32,
  kUInt64,
  kBFloat16,
  kFloat64,
  kComplex64,
  kComplex128,
  kString,
  kHandle,  // Resources and variants.
};

std::string_view Name(Device device);
std::string_view Name(Precision precision);

// One reason why a delegate does not take a node.
struct Refusal {
  std::string delegate;
  std::string rule;    // A stable id, such as "resize.factor".
  std::string reason;  // What must hold, and what was found instead.
  std::string remedy;  // What the user can change.
};

struct Plan;

// A node of the simplified graph.
struct PlannedNode {
  std::string type;
  std::string name;
  std::vector<int> operators;  // The operators of the file that it came from.
  std::vector<int> inputs;     // Indices into Plan::tensors.
  std::vector<int> outputs;
  std::optional<int> segment;  // None when nothing can run it.
  Precision own_precision = Precision::kFloat32;
  Precision precision = Precision::kFloat32;  // What it runs in.
  std::vector<Refusal> refusals;              // From every candidate that was preferred to its own.
  double estimated_us = 0;
  std::optional<int> fused_into;  // The node of its segment that does its work too.
  std::vector<Plan> subgraphs;    // Of control flow. Each counts once in `estimated_us`, however often it runs.
};

// An operator of the file's main graph.
struct PlannedOperator {
  std::string type;
  std::string name;
  std::optional<int> node;  // None when it was folded away.
};

// Nodes that one delegate runs in one go.
struct Segment {
  std::string delegate;
  Device device = Device::kCpu;
  std::vector<int> nodes;
  std::vector<int> inputs;  // The tensors that cross, as indices into Plan::tensors.
  std::vector<int> outputs;
  double estimated_us = 0;  // Its nodes and its crossings.
};

// A delegate that was considered.
struct PlannedDelegate {
  std::string name;
  Device device = Device::kCpu;
  bool requested = false;          // The user asked for it, as opposed to getting it by default.
  std::optional<Refusal> absence;  // Why it cannot be used on this machine.
};

struct MemoryUse {
  size_t arena_bytes = 0;        // The arena as planned.
  size_t lower_bound_bytes = 0;  // The most of its aligned bytes that are alive at once.
  size_t unshared_bytes = 0;     // Their plain sum.
  size_t delegate_bytes = 0;     // An estimate of what delegates hold themselves: weights and inner tensors.
};

struct Plan {
  std::string policy;
  std::string operator_set;                // What the file needs: "builtins", "select-tf" or "custom".
  std::vector<PlannedDelegate> delegates;  // Most preferred first.
  std::vector<TensorInfo> tensors;
  std::vector<PlannedOperator> operators;  // In the file's order.
  std::vector<PlannedNode> nodes;
  std::vector<Segment> segments;  // In the order in which they run.
  MemoryUse memory;
  double estimated_us = 0;
  // What Options::allow_fp16 would make of it, if the lack of that cost any operator its place.
  std::optional<double> estimated_us_with_fp16;
  // The simulated chip that all estimates are for. Empty when they are rough figures for a desktop.
  std::string chip;

  bool simulated() const { return !chip.empty(); }
  // Whether every node has a place, in subgraphs too.
  bool runnable() const;
};

}  // namespace allot
