// What an operator is. Definitions live in core/ops/ and kernels in kernels/portable/, both by family.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "allot/operators.h"
#include "core/graph.h"
#include "core/kernel.h"
#include "core/precision.h"

namespace allot {

struct Movement;

// A set of positions among a node's first inputs.
class InputSet {
 public:
  constexpr InputSet(std::initializer_list<int> positions = {}) {
    for (const int position : positions) bits_ |= uint64_t{1} << position;
  }
  constexpr bool contains(int position) const { return position < 64 && (bits_ >> position & 1) != 0; }

 private:
  uint64_t bits_ = 0;
};

// How many inputs or outputs.
struct Arity {
  static constexpr int kAny = std::numeric_limits<int>::max();
  int min = 1;
  int max = min;
  InputSet optional = {};  // Inputs below `min` that may be kNoTensor all the same.

  // Trailing inputs are optional, but the members of a list of any length are not, unless it may be empty.
  constexpr bool MayOmit(int position) const {
    return optional.contains(position) || (position >= min && (max != kAny || min == 0));
  }
};

// Ways to tell a node's precision, for OpDef::precision.
template <int Data>
Precision ByInput(const NodeView& node) {
  return PrecisionOf(node.input(Data).type);
}
inline Precision ByOutput(const NodeView& node) { return PrecisionOf(node.output().type); }

using Shapes = std::vector<Shape>;

// What an operator that the engine runs infers for an output whose shape only a run can tell.
inline const Shape kShapeFromRun = {std::numeric_limits<int64_t>::min()};

struct OpDef {
  std::string name;
  Arity inputs;
  Arity outputs;
  // Inputs whose values decide the output shapes or the kernel's loops. `infer` and kernels always find them
  // constant: where the graph computes one, the node is dynamic, and both are called at each run.
  InputSet steering;
  // Checks attributes, types and shapes, and returns the output shapes. Everything below, and every kernel and
  // support rule, may rely on its checks.
  std::function<Result<Shapes>(const NodeView&)> infer;
  Precision (*precision)(const NodeView&) = ByInput<0>;
  // The input that makes a float32 node dynamic-range by being quantized.
  int weights = kNoTensor;
  // Multiply-adds or their like. Without it, one for each element of the largest tensor.
  double (*operations)(const NodeView&) = nullptr;
  // For an operator that only moves elements: from where to where.
  Movement (*movement)(const NodeView&) = nullptr;
  // The one output, if it is known without running a kernel.
  Result<std::optional<Constant>> (*fold)(const NodeView&) = nullptr;
  bool stateful = false;
  bool custom = false;  // Files call it by name, not by a builtin code.
};

struct Operator {
  OpDef def;
  // The portable kernel, and the precisions that it has arithmetic for. An operator that the engine runs has no kernel.
  PrecisionSet precisions;
  std::function<Result<Kernel>(const NodeView&)> prepare;
};

// The operators that a model may use. Nothing registers itself: whoever loads a model fills one.
class Registry {
 public:
  Registry() = default;
  explicit Registry(const OperatorSet& operators);

  // Replaces an operator of the same name.
  void Add(Operator op);
  const Operator* Find(std::string_view name) const;
  const auto& operators() const { return operators_; }

 private:
  std::map<std::string, Operator, std::less<>> operators_;
};

// Of all the operators that Allot has, whether or not this program links them.
std::span<const std::string_view> OperatorNames();

// What running a node takes, for cost models.
struct Work {
  double operations = 0;
  double bytes = 0;  // Read and written.
};
Work EstimateWork(const NodeView& node);

}  // namespace allot
