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
  // The two parts of `reason`. Nodes that break one rule share the first; the second may be empty.
  std::string requirement = {};  // "stride must be at most 7".
  std::string found = {};        // "is 9".
  // When the delegate would have taken the node, but the cost policy left it out.
  struct Times {
    double declined_us = 0;  // There, with the crossings and the launch that it would add.
    double chosen_us = 0;    // Where it runs.
  };
  std::optional<Times> times = {};
};

struct Plan;

// A node of the simplified graph.
struct PlannedNode {
  std::string type;  // As the file calls it.
  std::string name;
  std::vector<int> operators;  // The operators of the file that it came from.
  std::vector<int> inputs;     // Indices into Plan::tensors.
  std::vector<int> outputs;
  std::optional<int> segment;  // None when nothing can run it.
  Precision own_precision = Precision::kFloat32;
  Precision precision = Precision::kFloat32;  // What it runs in.
  std::vector<Refusal> refusals;              // From every candidate that was preferred to its own.
  double estimated_us = 0;
  double operations = 0;  // Multiply-adds, or their like.
  double bytes = 0;       // Read and written.
  // On a simulated NPU.
  double compute_cycles = 0;
  double memory_cycles = 0;
  std::string required_delegate;  // What a pin or a saved plan asks for, whether or not that could hold.
  // It left the NPU, and the chip's own runtime has no CPU form of it: the model would convert, and then not load.
  bool fails_on_board = false;
  std::optional<int> fused_into;  // The node of its segment that does its work too.
  std::vector<Plan> subgraphs;    // Of control flow. Each counts once in `estimated_us`, however often it runs.
  // Which of Allot's operators it is, as `allot ops` lists them. For a .tflite file that is `type`, whereas an ONNX
  // operator may take several nodes.
  std::string kind;
};

// An operator of the file's main graph.
struct PlannedOperator {
  std::string type;
  std::string name;
  std::optional<int> node;  // None when it was folded away. Of several, the one that was refused most.
};

// Nodes that one delegate runs in one go.
struct Segment {
  std::string delegate;
  Device device = Device::kCpu;
  std::vector<int> nodes;
  std::vector<int> inputs;  // The tensors that cross, as indices into Plan::tensors.
  std::vector<int> outputs;
  double estimated_us = 0;  // Its nodes and the three below.
  double launch_us = 0;
  double input_us = 0;  // To bring its inputs in: copies, layout and requantization.
  double output_us = 0;
};

// A delegate that was considered.
struct PlannedDelegate {
  std::string name;
  Device device = Device::kCpu;
  bool requested = false;          // The user asked for it, as opposed to getting it by default.
  std::optional<Refusal> absence;  // Why it cannot be used on this machine.
};

// A part of the arena, and the steps of a run during which it is needed, both included.
struct ArenaBlock {
  std::optional<int> tensor;  // In Plan::tensors. None for a kernel's scratch.
  size_t offset = 0;
  size_t bytes = 0;
  int first_step = 0;
  int last_step = 0;
};

struct MemoryUse {
  size_t arena_bytes = 0;          // The arena as planned.
  size_t lower_bound_bytes = 0;    // The most of its aligned bytes that are alive at once.
  size_t unshared_bytes = 0;       // Their plain sum.
  size_t delegate_bytes = 0;       // An estimate of what delegates hold themselves: weights and inner tensors.
  std::vector<ArenaBlock> blocks;  // By their first steps. A tensor that lies within another has none.
  std::vector<int> step_nodes;     // The first node of each step, which is a segment, a node or a chain.
};

struct Plan {
  std::string policy;                      // "priority", "cost", or "saved" for Options::plan.
  int graph = 0;                           // Which of the file's graphs it is for.
  std::string operator_set;                // What the file needs: "builtins", "select-tf", "custom" or "onnx".
  std::vector<PlannedDelegate> delegates;  // Most preferred first.
  std::vector<TensorInfo> tensors;         // With their axes in the file's order.
  std::vector<PlannedOperator> operators;  // In the file's order.
  std::vector<PlannedNode> nodes;
  std::vector<Segment> segments;  // In the order in which they run.
  MemoryUse memory;
  double estimated_us = 0;
  // What Options::allow_fp16 would make of it, if the lack of that cost any operator its place.
  std::optional<double> estimated_us_with_fp16;
  // The simulated chip that all estimates are for. Empty when they are for this machine.
  std::string chip;
  std::string chip_revision;  // Of its rules.
  std::string chip_runtime;   // What runs models on the real chip.
  int npu_cores = 1;
  // How far the chip's modelled times are known to be from published ones, as a fraction. 0 if nobody knows.
  double estimate_error = 0;
  bool tuned = false;  // Some estimates come from measurements on this machine.

  bool simulated() const { return !chip.empty(); }
  // Whether every node has a place, in subgraphs too.
  bool runnable() const;
};

}  // namespace allot
