// A node is lowered to kernel launches. They are plain values, made without a device.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "core/graph.h"
#include "core/loop_nest.h"
#include "core/ops/activation.h"
#include "core/ops/window.h"
#include "delegates/opencl/parameters.h"
#include "delegates/opencl/program.h"
#include "kernels/portable/fixed_point.h"

namespace allot::opencl {

template <typename T>
Bytes OwnedBytes(std::vector<T> values) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  return {owner, std::as_bytes(std::span(*owner))};
}

// A tensor of the segment, constant or not. The kernel gets its Offset in the arena.
struct Operand {
  int tensor;
};
inline Operand Input(const NodeView& node, int index = 0) { return {node.node().inputs[index]}; }
inline Operand Output(const NodeView& node, int index = 0) { return {node.node().outputs[index]}; }

// Data that lowering prepared, such as packed weights. The kernel gets a pointer, which is null if there is none.
struct Table {
  Table() = default;
  template <typename T>
  explicit Table(std::vector<T> entries) : bytes(OwnedBytes(std::move(entries))) {}
  Bytes bytes;
};

// An int, a float or a struct of parameters.h. The kernel gets a copy.
struct Value {
  template <typename T>
  explicit Value(T value) : bytes(OwnedBytes(std::vector{value})) {}
  Bytes bytes;
};

using Argument = std::variant<Operand, Table, Value>;

struct Launch {
  Program program;
  const char* kernel;
  int64_t work_items;
  std::vector<Argument> arguments;  // Those after the two that every kernel has; see prelude.cl.
};
using Launches = std::vector<Launch>;

constexpr int64_t DivideUp(int64_t dividend, int64_t divisor) { return (dividend + divisor - 1) / divisor; }
// How many vectors cover `elements`.
constexpr int64_t VectorCount(int64_t elements) { return DivideUp(elements, kLanes); }

// The support table's rules keep every size and index that these narrow within an int.
Affine ToAffine(const TensorInfo& tensor);
Bounds ToBounds(ops::Activation activation, const TensorInfo& output);
Rescaling ToRescaling(kernels::Multiplier multiplier, int32_t zero_point);
Window ToWindow(const ops::Window2d& window);

template <size_t N>
Walk ToWalk(const LoopNest<N>& nest) {
  Walk walk{};
  for (auto outer = nest.loops().rbegin(); outer != nest.loops().rend(); ++outer) {
    Loop& loop = walk.loops[walk.depth++];
    loop.count = static_cast<int>(outer->count);
    for (size_t i = 0; i < N; ++i) loop.strides[i] = static_cast<int>(outer->strides[i]);
  }
  return walk;
}

// How many work items a walk takes if each has one Run.
int64_t RunCount(const Walk& walk);

}  // namespace allot::opencl
